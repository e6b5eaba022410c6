import { constants, getPriority, setPriority } from "node:os";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import type { Job } from "./job.js";
import { sliced } from "./slices.js";
import { readWhole } from "./whole.js";

const { niceness } = workerData as { niceness: number };
// Only Linux has a priority for each thread; elsewhere this would slow the whole process.
if (process.platform === "linux") setPriority(Math.min(getPriority() + niceness, constants.priority.PRIORITY_LOW));

const port = parentPort as MessagePort;
port.on("message", async ({ job, bytes }: { job: Job; bytes: Uint8Array }) => {
  port.postMessage(sliced(await readWhole(job, bytes)));
});
