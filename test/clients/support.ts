import { once } from "node:events";
import { createServer } from "node:net";
import { expect, vi } from "vitest";
import { startDecilog } from "../support/decilog.js";
import { PATIENCE_MS } from "../support/patience.js";
import { createDatabase, hasPostgres, query } from "../support/postgres.js";

/** decilog on a real Postgres where there is one, which starts and answers sooner than the embedded one. */
export async function startStack(config) {
  const database = hasPostgres ? await createDatabase() : undefined;
  const decilog = await startDecilog({ config, databaseUrl: database?.url });
  const sql = (text) => (database ? query(database.url, "set search_path = decilog", text) : decilog.sql(text));

  /** The rows of a query, once there are as many as expected. */
  const rows = (count, text) =>
    vi.waitFor(
      async () => {
        const found = await sql(text);
        expect(found.length).toBe(count);
        return found;
      },
      { timeout: PATIENCE_MS },
    );

  return {
    ...decilog,
    sql,
    rows,
    decisionsOf: (ref, count) =>
      rows(count, `select * from decisions where external_ref = '${ref}' order by decision_id`),
    requestOf: async (ref) =>
      (await rows(1, `select to_json(r) from requests r where external_ref = '${ref}'`))[0].to_json,
    async close() {
      await decilog.stop();
      await database?.drop();
    },
  };
}

/** A server that takes connections and says nothing. */
export async function startSilentServer() {
  const server = createServer((socket) => socket.on("error", () => {}).resume()).listen(0, "127.0.0.1");
  await once(server, "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close() };
}

export const withRef = (ref) => ({ "X-Trimset-External-Ref": ref });

/** A port where nothing can listen, as something might on one that was found free. */
export const NOBODY = "http://127.0.0.1:1";

let lastCall = Promise.resolve();

/** Makes a call while no other is made, so that concurrent tests can each tell what the mock billed for theirs. */
export function withBill(mock, call) {
  const made = lastCall.then(async () => {
    const before = mock.bill();
    const result = await call();
    const added = Object.entries(mock.bill()).map(([amount, total]) => [amount, total - before[amount]]);
    return { result, bill: Object.fromEntries(added) };
  });
  lastCall = made.catch(() => {});
  return made;
}
