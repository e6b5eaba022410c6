import { sql } from "drizzle-orm";
import { UserError } from "../../errors.js";
import type { Database } from "../connection/database.js";
import { writeBatch } from "../ingest/write-batch.js";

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

function readCalls(source: Database, after: string): Promise<Spooled[]> {
  // The decisions bypass jsonb, which would respell the probabilities.
  return source.transaction((tx) =>
    tx.execute<Spooled>(sql`
      select request_id, coalesce(question_ids, '{}') as question_ids,
        left((to_jsonb(r) - 'earlier' || jsonb_build_object('state_hash', encode(state_hash, 'hex')))::text, -1)
          || ',"decisions":' || coalesce(entries::text, '[]') || '}' as record
      from (
        select *, sum(question_count) over (order by request_id) - question_count as earlier
        from (select * from request_rows where request_id > ${after} order by request_id limit ${MAX_CALLS}) page
      ) r
      cross join lateral (
        select array_agg(question_id) as question_ids, json_agg(json_build_array(
          ('x' || right(decision_id::text, 4))::bit(16)::integer - 1,
          question_id, question_name, type, probabilities::json, answer_index, probability)) as entries
        from decision_rows d cross join lateral (select * from series s where s.series_id = d.series_id offset 0) s
        where d.ts = r.ts and decision_id between request_id and last_id_of(request_id)
      ) decisions
      where earlier < ${MAX_QUESTIONS} order by request_id`),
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
    tx.execute<{ request_id: string }>(sql`
      select request_id from json_to_recordset(${`[${records.join(",")}]`}::json)
        as c (request_id uuid, ts timestamptz, project text, external_ref text, tags jsonb, decisions json)
      where case
        when (select count(*) from request_rows r where r.ts = c.ts and r.request_id = c.request_id) = 1
          and json_array_length(decisions) = (select count(*) from decision_rows d
            where d.ts = c.ts and decision_id between c.request_id and last_id_of(c.request_id))
        then false else erased_part(ts, project, external_ref, tags) is null end
      limit 1`),
  );
  if (short)
    throw new UserError(
      `the target lacks rows of the call ${short.request_id} after taking it; is retention at work there?`,
    );
}
