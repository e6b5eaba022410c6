import { and, count, type SQL, sql } from "drizzle-orm";
import { bigint, jsonb, text, timestamp, uuid } from "drizzle-orm/pg-core";
import { UserError } from "../../errors.js";
import type { Database, Transaction } from "../connection/database.js";
import { AS_NUMBER, decilog, failureRows, requestRows, ZONED } from "../schema/tables.js";
import { type ErasureFilter, matches, needlesOf, partErasedBy } from "./filter.js";

export type Counts = { calls: number; decisions: number };
/** A call, or with `containing` a decision. */
export type Found = { id: string; project: string; external_ref: string | null; ts: string };

const PAGE_ROWS = 20_000;

const decisions = decilog
  .view("decisions", {
    decision_id: uuid().notNull(),
    request_id: uuid().notNull(),
    series_id: bigint(AS_NUMBER).notNull(),
    ts: timestamp(ZONED).notNull(),
    project: text().notNull(),
    external_ref: text(),
    tags: jsonb(),
  })
  .existing();

/** Finding takes no lock, so recording goes on however long it takes. */
function search<T>(database: Database, query: (tx: Transaction) => Promise<T>): Promise<T> {
  return database.transaction(
    async (tx) => {
      // Tags and references have no statistics, so the planner would expect to meet one soon in any scan.
      await tx.execute("set local enable_seqscan = off; set local jit = off");
      return query(tx);
    },
    { readOnly: true, timeoutMs: 0 },
  );
}

async function decisionsMatching(database: Database, filter: ErasureFilter): Promise<SQL | undefined> {
  if (filter.containing === undefined) return matches(decisions, filter);
  const [found] = await search(database, (tx) =>
    tx.execute<{ ids: string }>(sql`select series_holding(${needlesOf(filter)})::text as ids`),
  );
  return and(sql`${decisions.series_id} = any (${found?.ids}::bigint[])`, matches(decisions, filter));
}

export async function countMatches(database: Database, filter: ErasureFilter): Promise<Counts> {
  const matching = await decisionsMatching(database, filter);
  return search(database, async (tx) => {
    const idsIn = (rows: typeof requestRows | typeof failureRows): SQL =>
      tx.select({ id: rows.request_id }).from(rows).where(matches(rows, filter)).getSQL();
    const calls =
      partErasedBy(filter) === "decision"
        ? tx.selectDistinct({ id: decisions.request_id }).from(decisions).where(matching).getSQL()
        : sql`${idsIn(requestRows)} union ${idsIn(failureRows)}`;
    const [ofCalls] = await tx.select({ count: count() }).from(sql`(${calls}) calls`);
    const [ofDecisions] = await tx.select({ count: count() }).from(decisions).where(matching);
    return { calls: ofCalls?.count ?? 0, decisions: ofDecisions?.count ?? 0 };
  });
}

/** Pages of what matches, until nothing does. The caller erases each page before it takes the next. */
export async function* findMatches(database: Database, filter: ErasureFilter): AsyncGenerator<Found[]> {
  const part = partErasedBy(filter);
  for (const rows of part === "decision" ? [decisions] : [requestRows, failureRows]) {
    const matching = rows === decisions ? await decisionsMatching(database, filter) : matches(rows, filter);
    const { project, external_ref, ts } = rows;
    const fields = { id: rows === decisions ? decisions.decision_id : rows.request_id, project, external_ref };
    for (let page: Found[] = []; ; ) {
      const last = page.at(-1);
      page = await search(database, (tx) => {
        const query = tx.select({ ...fields, ts: sql<string>`${ts}::text` }).from(rows);
        // A project has no index, so its calls are found in one walk through time.
        if (part !== "all") return query.where(matching).limit(PAGE_ROWS);
        return query
          .where(and(matching, last && sql`${ts} >= ${last.ts}`))
          .orderBy(ts)
          .limit(PAGE_ROWS);
      });
      if (page.length === 0) break;
      if (page.some(({ id }) => id === last?.id)) {
        throw new UserError(`${last?.id} is still there after it was erased; does a trigger or a rule keep it?`);
      }
      yield page;
    }
  }
}
