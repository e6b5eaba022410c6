import { UnreadableBody, type Unrecorded } from "../../formats/unrecorded.js";
import type { Eventually } from "../../proxy/tap.js";
import { after } from "../eventually.js";
import type { Content, JobResult, Sink } from "./job.js";

/** The last sink of a body, and the one place where an exception in reading it becomes a gap in its row. */
export class Guarded implements Sink {
  constructor(private readonly content: Content) {}

  write(bytes: Buffer): undefined {
    try {
      if (!this.content.fault) this.content.write(bytes);
    } catch (error) {
      this.content.fault = gapFor(error);
    }
  }

  end(): undefined {}

  abort(): void {
    this.content.release();
  }

  result(): Eventually<JobResult> {
    let result: Eventually<JobResult>;
    try {
      result = this.content.result();
    } catch (error) {
      result = gapFor(error);
    }
    return after(result instanceof Promise ? result.catch(gapFor) : result, (settled) => {
      this.content.release();
      return settled;
    });
  }
}

function gapFor(error: unknown): Unrecorded {
  if (error instanceof UnreadableBody) return { unrecorded: error.reason, cause: error.message };
  if (error instanceof RangeError) return { unrecorded: "too_complex", cause: "the body is nested too deep" };
  return { unrecorded: "internal", cause: error instanceof Error ? (error.stack ?? error.message) : String(error) };
}
