import type { ValueReader } from "../../formats/body/json-bytes.js";
import { Skipper } from "../../formats/body/skipper.js";
import { Canonicaliser } from "./canonicaliser.js";
import { OrderedHash } from "./ordered-hash.js";
import type { PagePool } from "./page-pool.js";
import { CARRY_BYTES, cursor, input, load } from "./workspace.js";

/** Hashes one state from its JSON bytes as they pass. One that can have no hash is only followed to its end. */
export class StateHasher implements ValueReader {
  readonly hash: OrderedHash;
  /** The bytes that it has taken. */
  length = 0;
  private readonly canonicaliser: Canonicaliser;
  private carry?: Buffer;
  private skipper?: Skipper;

  constructor(
    key: Uint8Array,
    private readonly pool: PagePool,
  ) {
    this.hash = new OrderedHash(key, pool);
    this.canonicaliser = new Canonicaliser(this.hash);
  }

  take(piece: Buffer, start: number): number {
    const end = this.read(piece, start);
    this.length += (end === -1 ? piece.length : end) - start;
    return end;
  }

  private read(piece: Buffer, start: number): number {
    if (this.skipper) return this.skipper.take(piece, start);
    this.pool.makeRoom();
    load(this.carry, piece, start);
    const stop = this.hash.isLost ? "unhashable" : this.canonicaliser.run();
    if (stop === "cut" && cursor.end - cursor.read <= CARRY_BYTES) {
      this.carry = Buffer.from(input.subarray(cursor.read, cursor.end));
      return -1;
    }
    const end = stop === "ended" ? cursor.read : this.giveUp();
    return end === -1 ? -1 : piece.length - (cursor.end - end);
  }

  private giveUp(): number {
    this.hash.lose();
    const { depth, isInString, hasEnded } = this.canonicaliser;
    if (hasEnded) return cursor.read;
    this.skipper = new Skipper(depth, isInString);
    return this.skipper.take(input, cursor.read, cursor.end);
  }
}
