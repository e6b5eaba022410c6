import { connectTo, type Database } from "../connection/database.js";
import type { EmbeddedServer } from "./server.js";
import { GIVES_WAY } from "./wire.js";

/** How `serve` uses the embedded database's one session: its reads connect as such, and a slow one gives way to a write. */
export function connectWriterFirst(server: EmbeddedServer): Database {
  const writes = connectTo(server);
  const reads = connectTo({ ...server, connect: () => server.connect(GIVES_WAY), close: undefined });
  return {
    transaction: (work, options) => (options?.readOnly ? reads : writes).transaction(work, options),
    ping: server.start,
    async close() {
      await reads.close();
      await writes.close();
    },
  };
}
