import { hash } from "node:crypto";
import { sql } from "drizzle-orm";

import type { JsonObject } from "../formats/json.js";
import { canonicalJson } from "../record/canonical/json.js";
import type { Database } from "../store/connection/database.js";

/** The id's first digit after its time and version: 0 to 7 in nearly every minted id, and this in an undated line's. */
const UNDATED = "f";
const TIME_CHARACTERS = 15;

/** Gives each line the same request id at every import: its time, then a hash of all else that it says. */
export class LineIds {
  /** How often each content has been met. Equal lines of one file are so many calls. One Map would fill up. */
  private readonly met = Array.from({ length: 256 }, () => new Map<number, number>());
  private undated?: Map<string, string>;

  constructor(
    private readonly database: Database,
    private readonly project: string,
  ) {}

  /** Throws a RangeError for a line that is nested too deep. */
  async idOf(fields: JsonObject, ts: number | undefined): Promise<string> {
    const given = Object.entries({ ...fields, ts: ts ?? null }).filter(([, value]) => value !== null);
    let digest = hash("sha256", canonicalJson(JSON.stringify([this.project, Object.fromEntries(given)])));
    const met = this.met[Number.parseInt(digest.slice(-2), 16)] as Map<number, number>;
    const key = Number.parseInt(digest.slice(-15, -2), 16);
    const earlier = met.get(key) ?? 0;
    met.set(key, earlier + 1);
    if (earlier > 0) digest = hash("sha256", `${digest} ${earlier}`);

    const lead = ts === undefined ? UNDATED : Number.parseInt(digest.charAt(0), 16) % 8;
    const variant = "89ab".charAt(Number.parseInt(digest.charAt(3), 16) % 4);
    const tail = `${lead}${digest.slice(1, 3)}-${variant}${digest.slice(4, 7)}-${digest.slice(7, 15)}0000`;
    // An undated line keeps the time of its first import.
    const known = ts === undefined ? (await this.undatedIds()).get(tail) : undefined;
    const time = (ts ?? Date.now()).toString(16).padStart(12, "0");
    return known ?? `${time.slice(0, 8)}-${time.slice(8)}-7${tail}`;
  }

  /** No index finds an id without its time, so the project's calls are read through, once. */
  private async undatedIds(): Promise<Map<string, string>> {
    if (this.undated) return this.undated;
    const rows = await this.database.transaction(
      (tx) =>
        tx.execute<{ id: string }>(sql`
          select request_id::text as id from request_rows
          where project = ${this.project} and substr(request_id::text, ${TIME_CHARACTERS + 1}::integer, 1) = ${UNDATED}`),
      { readOnly: true, timeoutMs: 0 },
    );
    this.undated = new Map(rows.map(({ id }) => [id.slice(TIME_CHARACTERS), id]));
    return this.undated;
  }
}
