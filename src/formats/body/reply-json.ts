import type { Unrecorded } from "../unrecorded.js";
import { Batches } from "./batches.js";
import type { Budget } from "./byte-copy.js";
import { Outline } from "./outline.js";
import { REPLY } from "./plans.js";

/** The JSON of a reply or of one event: all of a small one, and the outline of any other. */
export class ReplyJson {
  private readonly batches = new Batches();
  private outline?: Outline;

  constructor(private readonly budget: Budget) {}

  get gap(): Unrecorded | undefined {
    return this.outline?.gap;
  }

  write(chunk: Buffer): void {
    const batch = this.batches.add(chunk);
    if (!batch) return;
    this.outline ??= new Outline(REPLY, this.budget);
    this.outline.write(batch);
  }

  end(): Buffer {
    if (!this.outline) return this.batches.rest();
    this.outline.write(this.batches.rest());
    return this.outline.end();
  }

  release(): void {
    this.outline?.release();
  }

  /** What can be saved of a small reply that does not parse, such as one that was cut. */
  wholeMembersOf(bytes: Buffer): Buffer {
    this.outline = new Outline(REPLY, this.budget);
    this.outline.write(bytes);
    return this.outline.end();
  }
}
