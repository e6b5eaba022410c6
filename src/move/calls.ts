import { sql } from "drizzle-orm";
import { UserError } from "../errors.js";
import type { Database } from "../store/connection/database.js";
import { writeBatch } from "../store/ingest/write-batch.js";
import { failureRows } from "../store/schema/tables.js";
import { pagesOf } from "./pages.js";

const MAX_CALLS = 2000;
const MAX_QUESTIONS = 20_000;

type Spooled = { request_id: string; record: string; question_ids: string[] };

export interface MovedCalls {
  calls: number;
  decisions: number;
}

/**
 * Turns the stored calls back into spool records and writes them as the proxy would. So a call that the target
 * already has is skipped, and its series, summaries and labels come out right even if it holds other calls.
 */
export async function moveCalls(
  source: Database,
  target: Database,
  onProgress: (calls: number) => void,
): Promise<MovedCalls> {
  const moved = { calls: 0, decisions: 0 };
  for (let after = "00000000-0000-0000-0000-000000000000"; ; ) {
    const calls = await readCalls(source, after);
    const last = calls.at(-1);
    if (!last) return moved;
    const records = calls.map((call) => call.record);
    await writeBatch(target, { records, definitions: await readDefinitions(source, calls) });
    await verify(target, records);
    moved.calls += calls.length;
    moved.decisions += calls.reduce((total, call) => total + call.question_ids.length, 0);
    onProgress(moved.calls);
    after = last.request_id;
  }
}

export async function moveFailures(source: Database, target: Database): Promise<void> {
  for await (const { json } of pagesOf(source, [failureRows.request_id])) {
    const failures = await source.transaction((tx) =>
      tx.execute<{ record: string }>(
        sql`select spooled_failure(failure)::text as record from jsonb_array_elements(${json}::jsonb) failure`,
      ),
    );
    await writeBatch(target, { records: failures.map(({ record }) => record), definitions: [] });
  }
}

function readCalls(source: Database, after: string): Promise<Spooled[]> {
  return source.transaction((tx) =>
    tx.execute<Spooled>(
      sql`select request_id, record, question_ids from spooled_calls(${after}, ${MAX_CALLS}, ${MAX_QUESTIONS})`,
    ),
  );
}

async function readDefinitions(source: Database, calls: Spooled[]): Promise<string[]> {
  const ids = JSON.stringify([...new Set(calls.flatMap((call) => call.question_ids))]);
  const rows = await source.transaction((tx) =>
    tx.execute<{ line: string }>(sql`
      select json_build_object('question_id', question_id, 'definition', definition)::text as line
      from questions where question_id in (select json_array_elements_text(${ids}::json))`),
  );
  return rows.map((row) => row.line);
}

/** Counts each call's rows in the target. Only an erasure made there excuses a difference. */
async function verify(target: Database, records: string[]): Promise<void> {
  const [short] = await target.transaction((tx) =>
    tx.execute<{ request_id: string }>(
      sql`select calls_lacking_rows(${`[${records.join(",")}]`}::json) as request_id limit 1`,
    ),
  );
  if (short)
    throw new UserError(
      `the target lacks rows of the call ${short.request_id} after taking it; is retention at work there?`,
    );
}
