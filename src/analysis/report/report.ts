import type { Database } from "../../store/connection/database.js";
import type { Section } from "../scope.js";
import { type StatisticArguments, type StatisticRow, statistic } from "../statistics.js";

type Own<Row> = Row extends unknown ? Omit<Row, keyof Section> : never;

export type ModelReport = StatisticRow<"question_quality"> & {
  latency?: Own<StatisticRow<"question_latency">>;
  reliability: Own<StatisticRow<"reliability">>[];
  thresholds: Own<StatisticRow<"thresholds">>[];
  best_threshold?: Own<StatisticRow<"best_threshold">>;
};

export interface Report {
  /** One for each project, wording and served model, busiest first. */
  models: ModelReport[];
  /** For each requested model, so that it spans an upgrade. */
  drift: StatisticRow<"drift">[];
}

export function readReport(
  database: Database,
  scope: StatisticArguments<"question_quality">,
  maxError?: number,
): Promise<Report> {
  const { question, until, projects } = scope;
  return database.transaction(
    async (tx) => {
      const quality = await statistic(tx, "question_quality", scope);
      const latency = bySection(await statistic(tx, "question_latency", scope));
      const reliability = bySection(await statistic(tx, "reliability", scope));
      const thresholds = bySection(await statistic(tx, "thresholds", scope));
      const best = bySection(
        maxError === undefined ? [] : await statistic(tx, "best_threshold", { ...scope, max_error: maxError }),
      );
      const models = quality.map((model) => ({
        ...model,
        latency: latency(model)[0],
        reliability: reliability(model),
        thresholds: thresholds(model),
        best_threshold: best(model)[0],
      }));
      // A period that ends in the future has no last 24 hours yet.
      const past = until !== undefined && new Date(until).getTime() < Date.now();
      return { models, drift: await statistic(tx, "drift", { question, projects, until: past ? until : undefined }) };
    },
    { readOnly: true, timeoutMs: 0 },
  );
}

/** Gives the function that finds a wording's rows, without the columns that name it. */
function bySection<Row extends Section>(rows: Row[]): (wording: Section) => Own<Row>[] {
  const keyOf = ({ project, question_id, model_served }: Section): string =>
    JSON.stringify([project, question_id, model_served]);
  const groups = new Map<string, Own<Row>[]>();
  for (const row of rows) {
    const { project, question_id, model_served, ...own } = row;
    const group = groups.get(keyOf(row)) ?? [];
    groups.set(keyOf(row), group);
    group.push(own as Own<Row>);
  }
  return (wording) => groups.get(keyOf(wording)) ?? [];
}
