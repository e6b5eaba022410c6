import type { Transaction } from "../../store/connection/database.js";
import type { OfQuestion } from "../scope.js";
import { statistic } from "../statistics.js";
import type { Advice } from "./advice.js";
import { bySection, sectionOf } from "./by-section.js";
import { cheapestThreshold } from "./cheapest.js";
import type { Costs } from "./goal.js";
import { findAnswers } from "./named-answers.js";
import { inPercent, NEEDS_SAMPLE } from "./words.js";

const LEAST_LABELS = 50;

export async function adviseByCost(tx: Transaction, scope: OfQuestion, { cost, review }: Costs): Promise<Advice[]> {
  const answersOf = bySection(await findAnswers(tx, scope, Object.keys(cost)));
  const weighted = await statistic(tx, "weighted_labels", scope);
  const volumesOf = bySection(weighted.length > 0 ? await statistic(tx, "answer_volumes", scope) : []);
  const sampleOf = bySection(weighted);
  return (await statistic(tx, "question_quality", scope)).map((quality): Advice => {
    const known = { ...sectionOf(quality), type: quality.type, error_bound: null };
    const sample = sampleOf(quality);
    const lacking = LEAST_LABELS - sample.reduce((sum, label) => sum + label.labelled, 0);
    if (lacking > 0) {
      const verdict = quality.random_labels === 0 ? "needs_sample" : "needs_labels";
      const wanted = `Weighing costs needs at least ${lacking} more labels, drawn at random from all decisions.`;
      const summary = verdict === "needs_sample" ? `${NEEDS_SAMPLE} ${wanted}` : wanted;
      return { ...known, verdict, choices: [], automated_share: null, more_labels: lacking, summary };
    }
    const cheapest = answersOf(quality).map(({ answer, answer_index }) => {
      const own = <Row extends { answer_index: number }>(rows: Row[]): Row[] =>
        rows.filter((row) => row.answer_index === answer_index);
      return {
        answer,
        answer_index,
        ...cheapestThreshold(own(volumesOf(quality)), own(sample), cost[answer] as number, review),
      };
    });
    const choices = cheapest.flatMap(({ threshold, ...rest }) =>
      threshold === undefined ? [] : { ...rest, threshold },
    );
    const perDecision = (field: "automated" | "saving"): number =>
      choices.reduce((sum, choice) => sum + choice[field], 0) / quality.delivered;
    const summary =
      choices.length === 0
        ? "At these costs, it is cheapest to send every decision to a person."
        : `The cheapest thresholds automate ${inPercent(perDecision("automated"))} of the decisions. A decision then costs ` +
          `about ${Number((review - perDecision("saving")).toPrecision(2))}, against ${review} with a person for each.`;
    return { ...known, verdict: "found", choices, automated_share: perDecision("automated"), more_labels: 0, summary };
  });
}
