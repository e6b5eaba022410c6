import { readDrift } from "../../src/analysis/drift/gauge.js";
import { readSignals } from "../../src/analysis/model-changes/latest.js";
import { readReport } from "../../src/analysis/report/report.js";
import type { Statistics } from "../../src/analysis/scope.js";
import { type StatisticArguments, statistic } from "../../src/analysis/statistics.js";
import type { Database } from "../../src/store/connection/database.js";
import { DAY } from "../../test/sql/calls.js";
import { DAYS } from "./history.js";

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
    ...by("requests", "request_id"),
    ...by("requests", "external_ref"),
  };
}

export function analyses(): TimedQueries {
  const month = { since: new Date(Date.now() - DAYS * DAY), until: new Date() };
  const day = { ...month, since: new Date(Date.now() - DAY) };
  const busiest = { ...month, question: "question-2" };
  return {
    "report, busiest question": (database) => readReport(database, { question: "question-2" }, 0.02),
    "report, quiet question": (database) => readReport(database, { question: "question-97" }, 0.02),
    "drift, all questions": readDrift,
    "model changes": readSignals,
    "request_totals by the hour": read("request_totals", { ...month, step: "1 hour" }),
    "request_latency by the hour": read("request_latency", { ...month, step: "1 hour" }),
    "spend by tag, 24 hours": read("spend", { ...day, split_by: "tag:customer" }),
    "question_totals, all questions": read("question_totals", month),
    "question_totals by the day": read("question_totals", { ...month, step: "1 day" }),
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
