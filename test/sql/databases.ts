import { afterAll, beforeAll, beforeEach, describe, expect } from "vitest";
import { statistic } from "../../src/analysis/statistics.js";
import { hasPostgres, openTestDatabase } from "../support/postgres.js";

const TABLES = `select relname::text from pg_class where relnamespace = 'decilog'::regnamespace and relkind in ('r', 'p')
  and not relispartition and relname not in ('migrations', 'routines')`;

/** A database for the enclosing suite, emptied before each test unless `keep`. */
export function useDatabase(kind = hasPostgres ? "postgres" : "embedded", { keep = false } = {}) {
  let opened;
  let tables;
  const database = {
    transaction: (...args) => opened.transaction(...args),
    run: (statement) => opened.transaction((tx) => tx.execute(statement)),
    /** Rows as JSON has them, so that a count is a number. */
    async rows(query) {
      // Given a plain subquery, Citus loses its order and its columns' names.
      const [{ json }] = await database.run(
        `with t as materialized (${query}) select coalesce(json_agg(t), '[]')::text as json from t`,
      );
      return JSON.parse(json);
    },
    column: async (query) => (await database.rows(query)).map((row) => Object.values(row)[0]),
    count: async (from) => (await database.column(`select count(*) from ${from}`))[0],
    statistic: (name, args = {}) => opened.transaction((tx) => statistic(tx, name, args), { readOnly: true }),
    cliFlags: () => ["--data-dir", opened.dataDir, ...(opened.url ? ["--database-url", opened.url] : [])],
    /** Every stored row as text, to search for what should be gone. */
    async dump() {
      const texts = await database.column(
        tables.map((table) => `select t::text as line from ${table} t`).join(" union all "),
      );
      return texts.join("\n");
    },
  };
  beforeAll(async () => {
    opened = await openTestDatabase(kind);
    tables = await database.column(TABLES);
  });
  if (!keep) beforeEach(() => database.run(tables.map((table) => `delete from ${table};`).join("")));
  afterAll(() => opened?.close());
  return database;
}

export function onBothDatabases(suite, options?) {
  describe("embedded", () => suite(useDatabase("embedded", options)));
  describe.skipIf(!hasPostgres)("postgres", () => suite(useDatabase("postgres", options)));
}

/** The summaries against the same figures worked out afresh from the public views. */
export async function expectSummariesRight(database) {
  const same = async (stored, afresh) =>
    expect(await database.rows(`select * from (${stored}) s order by s::text`)).toEqual(
      await database.rows(`select * from (${afresh}) s order by s::text`),
    );
  const cost = "round(cost_usd::numeric, 9) as cost";
  const summedCost = "round(coalesce(sum(cost_usd), 0)::numeric, 9) as cost";
  await same(
    `select ts, project, upstream, model_served, key_name, calls, unpriced_calls, unread_calls, questions_asked, input_tokens,
      output_tokens, ${cost}, latencies::text from request_hours`,
    `select date_trunc('hour', ts) as ts, project, upstream, model_served, key_name, count(*) as calls,
      count(*) - count(cost_usd) as unpriced_calls, count(unread) as unread_calls, sum(question_count) as questions_asked,
      coalesce(sum(input_tokens), 0) as input_tokens, coalesce(sum(output_tokens), 0) as output_tokens, ${summedCost},
      coalesce(sum(one_in(latency_bin(latency_ms))) filter (where shadow_of is null), 0)::text as latencies
    from requests group by 1, 2, 3, 4, 5`,
  );
  await same(
    `select ts, project, tag_key, tag_value, tags_erased, calls, unpriced_calls, unread_calls, ${cost} from tag_days`,
    `select date_trunc('day', ts) as ts, project, key as tag_key, value as tag_value, tags_erased, count(*) as calls,
      count(*) - count(cost_usd) as unpriced_calls, count(unread) as unread_calls, ${summedCost}
    from requests, jsonb_each_text(tags || '{"": ""}') group by 1, 2, 3, 4, 5`,
  );
  await same(
    `select ts, series_id, decisions, delivered, refusals, unpriced, ${cost}, probabilities::text, answers::text
    from decision_hours`,
    `select date_trunc('hour', ts) as ts, series_id, count(*) as decisions, count(*) filter (where delivered) as delivered,
      count(*) filter (where delivered and refusal) as refusals, count(*) - count(cost_usd) as unpriced, ${summedCost},
      coalesce(sum(one_in(probability_bin(probability))) filter (where delivered), 0)::text as probabilities,
      coalesce(sum(one_in(answer_index)) filter (where delivered), 0)::text as answers
    from decisions group by 1, 2`,
  );
  expect(await database.count("series where series_id not in (select series_id from decision_rows)")).toBe(0);
  expect(await database.count("questions where question_id not in (select question_id from series)")).toBe(0);
  expect(await database.count("labels")).toBe(await database.count("answers where outcome is not null"));
}
