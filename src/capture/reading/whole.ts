import { Budget } from "../../formats/body/byte-copy.js";
import type { Eventually } from "../../proxy/tap.js";
import { PagePool } from "../../record/canonical/page-pool.js";
import type { Job, JobResult, Tools } from "./job.js";
import { Reading } from "./reading.js";

/** One body at a time needs no bound but its own limit. */
const tools: Tools = { budget: new Budget(Number.POSITIVE_INFINITY), pool: new PagePool() };

/** Reads a body on this thread, however long that takes. Plain JSON that is not large is read at once. */
export function readWhole<J extends Job>(job: J, bytes: Uint8Array): Eventually<JobResult<J>> {
  const reading = new Reading(job, tools);
  void reading.write(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
  return reading.end();
}
