import type { StatisticArguments } from "../analysis/statistics.js";
import { BadParameter, isUuid, type Query, textIn } from "./parameters.js";

export type DecisionFilter = StatisticArguments<"latest_decisions">;

/** The filters of the decisions view, from its address. */
export function filterIn(query: Query): DecisionFilter {
  const [min, max] = [probabilityIn(query, "min"), probabilityIn(query, "max")];
  if (min !== undefined && max !== undefined && min > max) throw new BadParameter("min", "must not be above max");
  const before = textIn(query, "before");
  if (before && !isUuid(before)) throw new BadParameter("before", "expected a decision id");
  return {
    question: textIn(query, "question"),
    model: textIn(query, "model"),
    reference: textIn(query, "ref"),
    with_tags: tagIn(query),
    min_probability: min,
    max_probability: max,
    before_id: before,
  };
}

function probabilityIn(query: Query, name: string): number | undefined {
  const text = textIn(query, name);
  if (!text) return undefined;
  const [, digits, percent] = /^(\d+(?:[.,]\d{0,15})?|[.,]\d{1,15}) ?(%)?$/.exec(text) ?? [];
  const value = Number(`${digits?.replace(",", ".")}${percent ? "e-2" : ""}`);
  if (value <= 1) return value;
  throw new BadParameter(name, "expected a probability from 0 to 1, such as 0.7 or 70%");
}

function tagIn(query: Query): DecisionFilter["with_tags"] {
  const text = textIn(query, "tag");
  if (!text) return undefined;
  const [, key, value] = /^([^=\s]+)\s*=\s*(.*)$/s.exec(text) ?? [];
  if (key === undefined || value === undefined) throw new BadParameter("tag", "expected name=value, such as region=eu");
  return { [key]: value };
}
