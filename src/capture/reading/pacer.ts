import { ALWAYS_GRANTED_BYTES } from "../../formats/body/byte-copy.js";
import type { Hold } from "../../proxy/tap.js";
import { after } from "../eventually.js";
import type { Sink } from "./job.js";
import type { Turns, Upload } from "./turns.js";

/** The memory that the uploads in flight share. */
export interface Crowding {
  heldBytes(): number;
  /** From here on, large uploads take turns, so that as a rule the memory never fills. */
  fromBytes: number;
  turns: Turns;
}

/** Has an upload take turns with the others while it adds to a crowded memory. One that is only passing never waits. */
export class Pacer implements Upload {
  hasEnded = false;
  addedBytes = 0;

  constructor(private readonly crowding: Crowding) {}

  pace(write: () => Hold): Hold {
    const { heldBytes, fromBytes, turns } = this.crowding;
    const before = heldBytes();
    const hold = write();
    const held = heldBytes();
    if (held <= before) return hold;
    this.addedBytes += held - before;
    if (held <= fromBytes || this.addedBytes <= ALWAYS_GRANTED_BYTES) return hold;
    const turn = turns.ask(this);
    return turn ? after(hold, () => turn) : hold;
  }

  around(sink: Sink): Sink {
    return { write: (bytes) => this.pace(() => sink.write(bytes)), end: () => sink.end(), abort: () => sink.abort() };
  }

  leave(): void {
    if (this.addedBytes > ALWAYS_GRANTED_BYTES) this.crowding.turns.excuse(this);
  }
}
