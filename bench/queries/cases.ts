import { readComparisons } from "../../src/analysis/comparison/comparisons.js";
import { exportRecords } from "../../src/analysis/decisions/export-records.js";
import { readDrift } from "../../src/analysis/drift/gauge.js";
import { readModelChanges } from "../../src/analysis/model-changes/latest.js";
import { readReport } from "../../src/analysis/report/report.js";
import { drawSample } from "../../src/analysis/samples/sample.js";
import { type StatisticArguments, type Statistics, statistic } from "../../src/analysis/statistics.js";
import { resolveConfig } from "../../src/config/resolve.js";
import type { Database } from "../../src/store/connection/database.js";
import { DAY } from "../../test/sql/calls.js";

export type TimedQueries = Record<string, (database: Database) => Promise<unknown>>;

const query =
  (text: string): TimedQueries[string] =>
  (database) =>
    database.transaction((tx) => tx.execute(text));

const read =
  <Name extends keyof Statistics>(name: Name, args: StatisticArguments<Name>): TimedQueries[string] =>
  (database) =>
    database.transaction((tx) => statistic(tx, name, { projects: ["shop"], ...args }));

export async function lookUps(database: Database): Promise<TimedQueries> {
  const [one] = await database.transaction((tx) =>
    tx.execute("select * from decisions where ts < now() - interval '12 days' order by ts desc limit 1"),
  );
  const by = (view: string, column: string): TimedQueries => ({
    [`${view} by ${column}`]: query(`select * from ${view} where ${column} = '${one?.[column]}'`),
  });
  return {
    ...by("decisions", "decision_id"),
    ...by("decisions", "request_id"),
    ...by("decisions", "external_ref"),
    ...by("answers", "decision_id"),
    ...by("answers", "external_ref"),
    details_by_id: query(`select * from details_by_id('{${one?.decision_id}}')`),
    ...by("requests", "request_id"),
    ...by("requests", "external_ref"),
  };
}

export function analyses(days: number): TimedQueries {
  const whole = { since: new Date(Date.now() - days * DAY), until: new Date() };
  const day = { ...whole, since: new Date(Date.now() - DAY) };
  const busiest = { ...whole, question: "question-2" };
  return {
    "report, busiest question": (database) => readReport(database, { question: "question-2" }, { max_error: 0.02 }),
    "report, quiet question": (database) => readReport(database, { question: "question-97" }, { max_error: 0.02 }),
    "drift, all questions": readDrift,
    "model changes": readModelChanges,
    "request_totals by the hour": read("request_totals", { ...whole, step: "1 hour" }),
    "request_latency by the hour": read("request_latency", { ...whole, step: "1 hour" }),
    "spend by tag, 24 hours": read("spend", { ...day, split_by: "tag:customer" }),
    "tag_totals of 1,000 customers": read("tag_totals", { ...whole, tag: "customer" }),
    tag_names: read("tag_names", whole),
    error_totals: read("error_totals", { ...whole, step: "1 day" }),
    failure_tags: read("failure_tags", whole),
    question_list: read("question_list", whole),
    "sample of 100": (database) => drawSample(database, resolveConfig({}), { question: "question-3", size: 100 }),
    "question_totals, all questions": read("question_totals", whole),
    "question_totals by the day": read("question_totals", { ...whole, step: "1 day" }),
    "answer_mix by the hour": read("answer_mix", { ...busiest, step: "1 hour" }),
    probability_histogram: read("probability_histogram", busiest),
    question_latency: read("question_latency", busiest),
    question_quality: read("question_quality", busiest),
    reliability: read("reliability", busiest),
    thresholds: read("thresholds", busiest),
    best_threshold: read("best_threshold", { ...busiest, max_error: 0.02 }),
    latest_decisions: read("latest_decisions", {}),
    "latest, retired model": read("latest_decisions", { model: "jev-1.14.0" }),
    "latest, unsure": read("latest_decisions", { max_probability: 0.22 }),
    "latest, a noul at even odds": read("latest_decisions", { question: "question-0", max_probability: 0.5 }),
    "latest, a narrow range": read("latest_decisions", { min_probability: 0.3001, max_probability: 0.3002 }),
    "latest, impossible probability": read("latest_decisions", { max_probability: 0.1 }),
    "latest, reference": read("latest_decisions", { reference: "item-1000" }),
    "latest, unknown tag": read("latest_decisions", { with_tags: { env: "none" } }),
    "latest, two tags": read("latest_decisions", { with_tags: { env: "staging", customer: "c7" } }),
    "latest, rare tag and question": read("latest_decisions", {
      with_tags: { customer: "c7" },
      question: "question-97",
    }),
    "latest, common tag and unsure": read("latest_decisions", { with_tags: { env: "prod" }, max_probability: 0.22 }),
    "answers, newest 50": query("select * from answers order by ts desc limit 50"),
    "answers of a question, newest 50": query(
      "select * from answers where question_name = 'question-97' order by ts desc limit 50",
    ),
    "answers of a question, last day": query(
      "select answer, count(*) from answers where question_name = 'question-2' and ts > now() - interval '1 day' group by 1",
    ),
    "decisions of a requested model, newest 50": query(
      "select * from decisions where model_requested = 'jev-latest' order by ts desc limit 50",
    ),
    "decisions, last hour": query(
      "select model_requested, avg(latency_ms) from decisions where ts > now() - interval '1 hour' group by 1",
    ),
  };
}

/** These read every call of their period. */
export function commands(days: number): TimedQueries {
  const exported = (filter: Parameters<typeof exportRecords>[1]) => async (database: Database) => {
    for await (const _page of exportRecords(database, filter));
  };
  const since = new Date(Date.now() - days * DAY);
  return {
    compare: (database) => readComparisons(database, { question: "question-2" }),
    "cost by model": read("spend_by", { since, splits: ["model"] }),
    "cost by day and tag": read("spend_by", { since, splits: ["day", "tag:env"], time_zone: "Europe/Berlin" }),
    "export, one day": exported({ from: new Date(Date.now() - DAY).toISOString() }),
    "export, one reference": exported({ externalRef: "item-1000" }),
    "export, one customer": exported({ tags: [{ key: "customer", value: "c7" }] }),
    "export, quiet question": exported({ question: "question-97" }),
  };
}
