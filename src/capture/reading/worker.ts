import { constants, getPriority, setPriority } from "node:os";
import { type MessagePort, parentPort } from "node:worker_threads";
import { createIdentifier } from "../../record/definition.js";
import { bytesOf, type MovedCopy } from "./body-copy.js";
import { type Job, runJob } from "./job.js";

/** Small calls come first. But a large one's reply waits for this thread, which any lower would starve on a busy host. */
const NICENESS = 5;
// Only Linux has a priority for each thread; elsewhere this would slow the whole process.
if (process.platform === "linux") setPriority(Math.min(getPriority() + NICENESS, constants.priority.PRIORITY_LOW));

const port = parentPort as MessagePort;
const identifier = createIdentifier();

port.on("message", async ({ job, copy }: { job: Job; copy: MovedCopy }) => {
  port.postMessage(await runJob(job, bytesOf(copy), identifier));
});
