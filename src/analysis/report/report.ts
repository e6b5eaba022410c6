import type { Database, Transaction } from "../../store/connection/database.js";
import type { OfQuestion, Section } from "../scope.js";
import { type StatisticRow, statistic } from "../statistics.js";
import { bySection } from "../thresholds/by-section.js";
import type { Goal } from "../thresholds/goal.js";
import { type Recommendation, recommend } from "../thresholds/recommend.js";
import { noSuchQuestion } from "./no-such-question.js";

type Own<Row> = Omit<Row, keyof Section>;
type Version = Pick<
  StatisticRow<"question_wordings">,
  "wording" | "dynamic" | "wordings" | "members" | "first_seen" | "last_seen" | "changes"
> & { is_only: boolean };

export type SectionReport = StatisticRow<"question_quality"> & {
  version?: Version;
  latency?: Own<StatisticRow<"question_latency">>;
  reliability: Own<StatisticRow<"reliability">>[];
  confusion: Own<StatisticRow<"confusion">>[];
  classes: Own<StatisticRow<"class_quality">>[];
  thresholds: Own<StatisticRow<"thresholds">>[];
  best_threshold?: Own<Recommendation>;
};

export interface Report {
  /** One for each section, busiest first. */
  models: SectionReport[];
  /** For each requested model, so that it spans an upgrade. */
  drift: StatisticRow<"drift">[];
}

/** Throws NoSuchQuestion if the scope holds no decision. */
export function readReport(database: Database, scope: OfQuestion, goal?: Goal): Promise<Report> {
  const { question, until, projects } = scope;
  return database.transaction(
    async (tx) => {
      const models = await readSections(tx, scope, goal);
      // A period that ends in the future has no last 24 hours yet.
      const past = until !== undefined && new Date(until).getTime() < Date.now();
      return { models, drift: await statistic(tx, "drift", { question, projects, until: past ? until : undefined }) };
    },
    { readOnly: true, timeoutMs: 0 },
  );
}

async function readSections(tx: Transaction, scope: OfQuestion, goal?: Goal): Promise<SectionReport[]> {
  const { question, projects } = scope;
  const quality = await statistic(tx, "question_quality", scope);
  if (quality.length === 0) throw await noSuchQuestion(tx, question);
  const hasEstimate = quality.some((section) => section.accuracy !== null);
  const versions = await statistic(tx, "question_wordings", { question, projects });
  const latency = ownRows(await statistic(tx, "question_latency", scope));
  const reliability = ownRows(hasEstimate ? await statistic(tx, "reliability", scope) : []);
  const confusion = ownRows(hasEstimate ? await statistic(tx, "confusion", scope) : []);
  const classes = ownRows(hasEstimate ? await statistic(tx, "class_quality", scope) : []);
  const thresholds = ownRows(await statistic(tx, "thresholds", scope));
  const best = ownRows(goal ? await recommend(tx, scope, goal) : []);
  return quality.map((section) => ({
    ...section,
    version: versionOf(section, versions),
    latency: latency(section)[0],
    reliability: reliability(section),
    confusion: confusion(section),
    classes: classes(section),
    thresholds: thresholds(section),
    best_threshold: best(section)[0],
  }));
}

function versionOf(section: Section, versions: StatisticRow<"question_wordings">[]): Version | undefined {
  const found = versions.find(
    (one) =>
      one.project === section.project &&
      one.question_id === section.question_id &&
      one.question_name === section.question_name,
  );
  if (!found) return undefined;
  const is_only = versions.every((one) => one.project !== found.project || one === found);
  const { wording, dynamic, wordings, members, first_seen, last_seen, changes } = found;
  return { wording, dynamic, wordings, members, first_seen, last_seen, changes, is_only };
}

/** Gives the function that finds a section's rows, without the columns that name it. */
function ownRows<Row extends Section>(rows: Row[]): (of: Section) => Own<Row>[] {
  const rowsOf = bySection(rows);
  return (of) => rowsOf(of).map(({ section, project, question_name, question_id, model_served, ...own }) => own);
}
