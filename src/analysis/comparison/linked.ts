import type { Config } from "../../config/types.js";
import type { Database } from "../../store/connection/database.js";
import { noSuchQuestion } from "../report/no-such-question.js";
import { linkTo } from "../samples/link.js";
import { statistic } from "../statistics.js";
import { type Comparison, readComparisons } from "./comparisons.js";
import type { ComparisonScope } from "./statistics.js";

/** With a link to the item of each disagreement. A question that nobody has asked is an error. */
export async function readLinkedComparisons(
  database: Database,
  config: Config,
  scope: ComparisonScope,
): Promise<Comparison[]> {
  const { question, projects } = scope;
  // A command may take as long as its search of equal states needs.
  const comparisons = await readComparisons(database, scope, 0);
  if (comparisons.length === 0) {
    await database.transaction(async (tx) => {
      const [asked] = await statistic(tx, "latest_decisions", { question, projects, max_rows: 1 });
      if (!asked) throw await noSuchQuestion(tx, question, projects);
    });
  }
  return comparisons.map((comparison) => {
    const template = config.projects.get(comparison.project)?.link;
    const disagreements = comparison.disagreements.map((one) => ({ ...one, link: linkTo(template, one.external_ref) }));
    return { ...comparison, disagreements };
  });
}
