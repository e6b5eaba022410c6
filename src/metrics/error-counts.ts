import { randomUUID } from "node:crypto";
import type { ErrorCount } from "../store/ingest/store-error-counts.js";

const HOUR_MS = 3_600_000;

type Failure = Pick<ErrorCount, "project" | "upstream" | "reason" | "code">;

/** Failed calls by the hour, on their way to the database. A row for each would load it most when things are worst. */
export class ErrorCounts {
  private hour = 0;
  private readonly ofThisHour = new Map<string, ErrorCount>();
  private readonly unsaved = new Set<ErrorCount>();

  add(failure: Failure, now = Date.now()): void {
    const hour = Math.floor(now / HOUR_MS);
    if (hour !== this.hour) this.ofThisHour.clear();
    this.hour = hour;
    const kind = JSON.stringify(failure);
    let count = this.ofThisHour.get(kind);
    if (!count) {
      count = { count_id: randomUUID(), ts: new Date(now).toISOString(), ...failure, calls: 0 };
      this.ofThisHour.set(kind, count);
    }
    count.calls++;
    this.unsaved.add(count);
  }

  /** Gives `store` the counts that have changed. If it throws, they wait for the next time. */
  async save(store: (counts: ErrorCount[]) => Promise<void>): Promise<void> {
    const sent = new Map([...this.unsaved].map((count) => [count, { ...count }]));
    if (sent.size === 0) return;
    await store([...sent.values()]);
    for (const [count, { calls }] of sent) if (count.calls === calls) this.unsaved.delete(count);
  }
}
