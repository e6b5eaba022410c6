import { type MessagePort, parentPort } from "node:worker_threads";
import { createIdentifier } from "../../record/definition.js";
import { type Job, runJob } from "./job.js";

const port = parentPort as MessagePort;
const identifier = createIdentifier();

port.on("message", async ({ job, parts }: { job: Job; parts: Uint8Array[] }) => {
  const bytes = parts.length === 1 ? (parts[0] as Uint8Array) : Buffer.concat(parts.splice(0));
  port.postMessage(await runJob(job, bytes, identifier));
});
