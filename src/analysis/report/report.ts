import type { Database, Transaction } from "../../store/connection/database.js";
import type { OfQuestion, Section } from "../scope.js";
import { type StatisticRow, statistic } from "../statistics.js";
import { bySection } from "../thresholds/by-section.js";
import type { Goal } from "../thresholds/goal.js";
import { type Recommendation, recommend } from "../thresholds/recommend.js";
import { noSuchQuestion } from "./no-such-question.js";

type Own<Row> = Omit<Row, keyof Section>;
type Wording = StatisticRow<"question_wordings">;
type Version = Pick<
  Wording,
  "wording" | "dynamic" | "wordings" | "members" | "first_seen" | "last_seen" | "changes"
> & {
  /** The question has had no other. */
  is_only: boolean;
};

export type SectionReport = StatisticRow<"question_quality"> & {
  reliability: Own<StatisticRow<"reliability">>[];
  confusion: Own<StatisticRow<"confusion">>[];
  classes: Own<StatisticRow<"class_quality">>[];
  thresholds: Own<StatisticRow<"thresholds">>[];
  best_threshold?: Own<Recommendation>;
  version?: Version;
  latency?: Own<StatisticRow<"question_latency">>;
};

export interface Report {
  /** One for each section, busiest first. */
  models: SectionReport[];
  /** For each requested model, so that it spans an upgrade. */
  drift: StatisticRow<"drift">[];
}

/** Throws NoSuchQuestion if the scope holds no decision. */
export async function readReport(database: Database, scope: OfQuestion, goal?: Goal): Promise<Report> {
  const { question, until, projects } = scope;
  const read = <T>(work: (tx: Transaction) => Promise<T>): Promise<T> =>
    database.transaction(work, { readOnly: true, timeoutMs: 0 });
  // A period that ends in the future has no last 24 hours yet.
  const past = until !== undefined && new Date(until).getTime() < Date.now();
  // These take about as long, so Postgres works on all three at once.
  const [{ quality, reliability, confusion, classes }, { versions, thresholds, drift }, { latency, best }] =
    await Promise.all([
      read(async (tx) => {
        const quality = await statistic(tx, "question_quality", scope);
        if (quality.length === 0) throw await noSuchQuestion(tx, question);
        const hasEstimate = quality.some((section) => section.accuracy !== null);
        return {
          quality,
          reliability: ownRows(hasEstimate ? await statistic(tx, "reliability", scope) : []),
          confusion: ownRows(hasEstimate ? await statistic(tx, "confusion", scope) : []),
          classes: ownRows(hasEstimate ? await statistic(tx, "class_quality", scope) : []),
        };
      }),
      read(async (tx) => ({
        versions: await statistic(tx, "question_wordings", { question, projects }),
        thresholds: ownRows(await statistic(tx, "thresholds", scope)),
        drift: await statistic(tx, "drift", { question, projects, until: past ? until : undefined }),
      })),
      read(async (tx) => ({
        latency: ownRows(await statistic(tx, "question_latency", scope)),
        best: ownRows(goal ? await recommend(tx, scope, goal) : []),
      })),
    ]);
  const models = quality.map((section) => ({
    ...section,
    reliability: reliability(section),
    confusion: confusion(section),
    classes: classes(section),
    thresholds: thresholds(section),
    best_threshold: best(section)[0],
    version: versionOf(section, versions),
    latency: latency(section)[0],
  }));
  return { models, drift };
}

function versionOf({ project, question_id, question_name }: Section, versions: Wording[]): Version | undefined {
  const ofProject = versions.filter((one) => one.project === project);
  const found = ofProject.find((one) => one.question_id === question_id && one.question_name === question_name);
  if (!found) return undefined;
  const { wording, dynamic, wordings, members, first_seen, last_seen, changes } = found;
  return { wording, dynamic, wordings, members, first_seen, last_seen, changes, is_only: ofProject.length === 1 };
}

/** Gives the function that finds a section's rows, without the columns that name it. */
function ownRows<Row extends Section>(rows: Row[]): (of: Section) => Own<Row>[] {
  const rowsOf = bySection(rows);
  return (of) => rowsOf(of).map(({ section, project, question_name, question_id, model_served, ...own }) => own);
}
