// What decilog 0.1.0 left on disk. spool/ holds two segments that it wrote, and its migrations never change.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const SPOOL = join(import.meta.dirname, "spool");

const lines = readdirSync(SPOOL).flatMap((name) => readFileSync(join(SPOOL, name), "utf8").split("\n"));
const parts = lines.filter(Boolean).map((line) => /^\w{8} (\w+) (.*)$/.exec(line));
const jsonOf = (isDefinition) => parts.filter(([, kind]) => (kind === "q") === isDefinition).map(([, , json]) => json);
export const RECORDS = jsonOf(false).map((json) => JSON.parse(json));

const literal = (value) => `'${JSON.stringify(value).replaceAll("'", "''")}'`;
const outcome = (index, fields) => ({ index, outcome_id: `o${index}`, content_hash: `\\x0${index}`, ...fields });

/** Builds and fills a database as that release did, through its own functions. */
export function releaseScript() {
  const names = readdirSync("migrations").sort().slice(0, 10);
  const outcomes = [
    outcome(0, { decision_id: `${RECORDS[0].request_id.slice(0, 32)}0001`, label: true, source: "desk" }),
    outcome(1, { external_ref: "rf-1", question: "team", label: "Köln" }),
    outcome(2, { external_ref: "rf-2", question: "urgency", label: 1 }),
    outcome(3, { external_ref: "not-yet-asked", question: "fraud", label: false }),
  ];
  const firstTs = `ts_of('${RECORDS[0].request_id}')`;
  const erasure = `row(null, 'rf-7', null, null, ${firstTs} + '1 day')::erasure_filter`;
  return `begin; set local search_path = decilog; set local time zone 'UTC';
    create table migrations (name text primary key, applied_at timestamptz not null default now());
    ${names.map((name) => `${readFileSync(join("migrations", name), "utf8")} insert into migrations values ('${name}');`).join("\n")}
    select ensure_week(${firstTs});
    select write_batch(${literal(RECORDS)}, ${literal(jsonOf(true).map((json) => JSON.parse(json)))});
    select store_outcomes('default', ${literal(outcomes)});
    select begin_erasure(${erasure}), erase_calls(array(select c from calls_to_erase(${erasure}) c), true);
    insert into error_counts values (gen_random_uuid(), ${firstTs}, 'default', 'one', 'status', 429, 17);
    insert into set_aside (request_id, error, record) values (gen_random_uuid(), '22003: too large', '{}');
    commit`;
}

/** One JSON value with all that the release's docs let a user read. */
export const EVERYTHING = `select json_build_object(${[
  "requests",
  "decisions",
  "answers",
  "questions",
  "outcomes",
  "model_changes",
  "set_aside",
  "request_totals()",
  "request_latency()",
  "error_totals()",
  "spend()",
  "answer_mix('team')",
  "probability_histogram('fraud')",
  "question_totals('fraud')",
]
  .map((from) => `$$${from}$$, (select json_agg(t) from decilog.${from} t)`)
  .join(", ")}) as everything`;
