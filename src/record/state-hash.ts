import { createHmac } from "node:crypto";
import { Batches } from "../formats/body/batches.js";
import type { Budget } from "../formats/body/byte-copy.js";
import { Outline } from "../formats/body/outline.js";
import type { Plan } from "../formats/body/plans.js";
import type { Json } from "../formats/json.js";
import type { OrderedHash } from "./state-stream/ordered-hash.js";
import type { PagePool } from "./state-stream/page-pool.js";
import { StateHasher } from "./state-stream/state-hasher.js";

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

/** A request's outline, and the hash of each member that may turn out to be its state. */
export class HashedOutline {
  readonly outline: Outline;
  private readonly batches = new Batches();
  private readonly hashes = new Map<string, OrderedHash>();

  /** With no key, states are only skipped. */
  constructor(plan: Plan, key: Uint8Array | undefined, { budget, pool }: ReadingMemory) {
    this.outline = new Outline(plan, budget, key && ((path) => this.openState(path, new StateHasher(key, pool))));
  }

  write(chunk: Buffer): void {
    const batch = this.batches.add(chunk);
    if (batch) this.outline.write(batch);
  }

  end(): Buffer {
    this.outline.write(this.batches.rest());
    return this.outline.end();
  }

  /** Undefined for a request that carries an image. */
  hashAt(path: string): OrderedHash | undefined {
    return this.outline.holdsDataUrl ? undefined : (this.hashes.get(path) ?? this.hashes.get(`request.${path}`));
  }

  release(): void {
    this.outline.release();
    for (const hash of this.hashes.values()) hash.lose();
  }

  private openState(path: string, state: StateHasher): StateHasher {
    this.hashes.get(path)?.lose();
    this.hashes.set(path, state.hash);
    return state;
  }
}
