import { createHmac } from "node:crypto";
import type { Budget } from "../formats/body/byte-copy.js";
import { afterSpace, LETTER_N, PIECE_BYTES, type ValueReader } from "../formats/body/json-bytes.js";
import { Outline } from "../formats/body/outline.js";
import type { Plan } from "../formats/body/plans.js";
import type { Json } from "../formats/json.js";
import type { PagePool } from "./canonical/page-pool.js";
import { StateHasher } from "./state-hasher.js";

/** Each project hashes under a key of its own, so equal states cannot be linked across projects. */
export function stateKeyFor(secret: string, project: string): Uint8Array {
  return createHmac("sha256", secret).update(project).digest();
}

/** What the bodies in flight share. */
export interface ReadingMemory {
  budget: Budget;
  pool: PagePool;
}

/** The path that an outline has in place of a state. An `input` that looked like a whole request stays an object. */
export function pathOfState(standIn: Json): string {
  return typeof standIn === "string" ? standIn : "input";
}

/** Undefined unless just one state lies between the two places, and it has a hash. */
export function hashBetween(
  body: Buffer,
  start: number,
  end: number,
  key: Uint8Array,
  pool: PagePool,
): string | undefined {
  if (body[afterSpace(body, start)] === LETTER_N) return undefined;
  const state = new StateHasher(key, pool);
  // Only the byte after a number shows that it has ended.
  for (let at = start; at <= end; at += PIECE_BYTES) {
    if (state.take(body.subarray(at, Math.min(at + PIECE_BYTES, end + 1)), 0) !== -1) break;
  }
  if (state.length !== end - start) state.text.lose();
  return state.digest();
}

/** A request's outline, and the hash of each member that may turn out to be its state. */
export class HashedOutline extends Outline {
  private readonly hashed: { path: string; start: number; hasher: StateHasher }[] = [];

  /** With no key, states are only skipped. */
  constructor(
    plan: Plan,
    private readonly stateKey: Uint8Array | undefined,
    private readonly memory: ReadingMemory,
  ) {
    super(plan, memory.budget);
  }

  /** Undefined for a request that carries an image. */
  stateAt(path: string): StateHasher | undefined {
    if (this.holdsDataUrl) return undefined;
    const lastAt = (wanted: string): StateHasher | undefined =>
      this.hashed.findLast((state) => state.path === wanted)?.hasher;
    return lastAt(path) ?? lastAt(`request.${path}`);
  }

  /** Where in the body it starts and ends. */
  spanOfOnlyState(): [start: number, end: number] | undefined {
    const [state, other] = this.hashed;
    return state && !other ? [state.start, state.start + state.hasher.length] : undefined;
  }

  override release(): void {
    super.release();
    for (const { hasher } of this.hashed) hasher.text.lose();
  }

  protected override openState(path: string, start: number): ValueReader {
    if (!this.stateKey) return super.openState(path, start);
    const hasher = new StateHasher(this.stateKey, this.memory.pool);
    this.hashed.push({ path, start, hasher });
    return hasher;
  }
}
