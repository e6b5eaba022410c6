import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { boot } from "./boot.js";
import type { Order, Report } from "./engine.js";
import { interruptFlagsOf } from "./interrupt.js";
import { maintain } from "./maintain.js";
import { endsIdle } from "./wire.js";

const CHUNK_BYTES = 256 * 1024;
/** The status with which PGlite unwinds from an ordinary SQL error. */
const SQL_ERROR_STATUS = 100;

const port = parentPort as MessagePort;
const report = (message: Report): void => port.postMessage(message);
const pglite = await boot(workerData);
let output: Buffer[] = [];
let outputBytes = 0;

function flush(): void {
  if (outputBytes > 0) report({ output: Buffer.concat(output) });
  output = [];
  outputBytes = 0;
}

// PGlite swallows a fatal error or a trap, and would go on with a broken Postgres.
const step = pglite.Module._PostgresMainLoopOnce;
pglite.Module._PostgresMainLoopOnce = (): void => {
  try {
    step();
  } catch (error) {
    if ((error as { status?: number }).status === SQL_ERROR_STATUS) throw error;
    flush();
    process.exit(1);
  }
};

/** Returns whether the session is left outside a transaction. */
async function execute(messages: Uint8Array): Promise<boolean> {
  await pglite.execProtocolRawStream(messages, {
    onRawData(bytes) {
      if (outputBytes >= CHUNK_BYTES) flush();
      output.push(Buffer.from(bytes));
      outputBytes += bytes.length;
    },
  });
  const idle = endsIdle(Buffer.concat(output.slice(-2)));
  flush();
  return idle;
}

port.on("message", async (order: Order) => {
  // Chores that fail, as on a full disk, are still due the next time.
  if (order === "maintain") await maintain(pglite).catch(() => {});
  else if (order === "close") await pglite.close();
  else return report({ idle: await execute(order) });
  report({ idle: true });
});
report({ flags: interruptFlagsOf(pglite) });
report({ idle: true });
