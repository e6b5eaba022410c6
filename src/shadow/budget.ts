import type { Database } from "../store/connection/database.js";

const DAY_MS = 86_400_000;
/** Each call that ends reads the sum again, so this bounds only how long a replica with none trusts it. */
const TRUSTED_MS = 1000;
const TIMEOUT_MS = 10_000;

export interface BudgetOwner {
  project: string;
  upstream: string;
  model: string;
}

/** What one candidate has cost today. The sum is in the database, so that restarts and replicas share it. */
export class DailyBudget {
  private unsavedUsd = 0;
  private seen = { at: 0, usd: 0 };
  private running: Promise<unknown> = Promise.resolve();
  private waiting?: Promise<void>;

  constructor(
    private readonly database: Database,
    private readonly owner: BudgetOwner,
  ) {}

  /** Undefined while the database cannot say. */
  async hasRoom(limitUsd: number): Promise<boolean | undefined> {
    const { at, usd } = this.seen;
    const isKnown = dayOf(at) === dayOf(Date.now()) && (usd >= limitUsd || Date.now() - at < TRUSTED_MS);
    try {
      if (!isKnown) await this.settle();
    } catch {
      return undefined;
    }
    return this.seen.usd + this.unsavedUsd < limitUsd;
  }

  /** What cannot be saved now goes with the next question to the database. */
  async spend(usd: number): Promise<void> {
    this.unsavedUsd += usd;
    await this.settle().catch(() => {
      this.seen = { at: 0, usd: 0 };
    });
  }

  /** All who ask while one transaction runs share the next. */
  private settle(): Promise<void> {
    this.waiting ??= this.running.then(() => {
      this.waiting = undefined;
      return this.save();
    });
    this.running = this.waiting.catch(() => {});
    return this.waiting;
  }

  private async save(): Promise<void> {
    // Loaded late, so that the proxy need not wait for it to start.
    const { sql } = await import("drizzle-orm");
    const { project, upstream, model } = this.owner;
    const [at, added] = [Date.now(), this.unsavedUsd];
    const [row] = await this.database.transaction(
      (tx) => tx.execute(sql`select add_shadow_spend(${project}, ${upstream}, ${model}, ${added}::float8) as usd`),
      { timeoutMs: TIMEOUT_MS },
    );
    this.unsavedUsd = Math.max(0, this.unsavedUsd - added);
    this.seen = { at, usd: Number(row?.usd) };
  }
}

/** Days are UTC's. */
export function dayOf(ms: number): number {
  return Math.floor(ms / DAY_MS);
}
