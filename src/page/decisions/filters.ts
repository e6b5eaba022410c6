import type { StatisticArguments } from "../../analysis/statistics.js";
import { BadParameter, idIn, probabilityIn, type Query, tagsIn, textIn } from "../parameters.js";

export type DecisionFilter = StatisticArguments<"latest_decisions">;

/** The filters of the decisions view, from its address. */
export function filterIn(query: Query): DecisionFilter {
  const [min, max] = [probabilityIn(query, "min"), probabilityIn(query, "max")];
  if (min !== undefined && max !== undefined && min > max) throw new BadParameter("min", "must not be above max");
  return {
    question: textIn(query, "question"),
    model: textIn(query, "model"),
    reference: textIn(query, "ref"),
    with_tags: tagsIn(query),
    min_probability: min,
    max_probability: max,
    before_id: idIn(query, "before", "decision"),
  };
}
