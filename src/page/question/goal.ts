import { questionFinder } from "../../analysis/questions/family.js";
import { type Goal, parseCost, parseMaxError } from "../../analysis/thresholds/goal.js";
import type { ByAnswer, Config } from "../../config/types.js";
import { UserError } from "../../errors.js";
import type { Question } from "../links.js";
import { BadParameter, type Query, textIn } from "../parameters.js";
import type { PageRequest } from "../view.js";

const USUAL_LIMIT = 0.05;

export function limitIn(query: Query): ByAnswer | undefined {
  return parsedIn(query, "max_error", parseMaxError);
}

/** What the address asks for, or else what the question's gate watches for. */
export function goalIn({ query, config }: PageRequest, question: Question): Goal {
  const [max_error, costs] = [limitIn(query), parsedIn(query, "cost", parseCost)];
  if (max_error !== undefined && costs) throw new BadParameter("cost", "give an error limit or costs, not both");
  return costs ?? { max_error: max_error ?? gateLimit(config, question) ?? USUAL_LIMIT };
}

export function gateLimit(config: Config, { project, question }: Question): ByAnswer | undefined {
  return questionFinder(config.projects.get(project)?.gates ?? [])(question)?.max_error;
}

function parsedIn<Value>(query: Query, name: string, parse: (text: string) => Value): Value | undefined {
  const text = textIn(query, name);
  try {
    return text === undefined ? undefined : parse(text);
  } catch (error) {
    throw error instanceof UserError ? new BadParameter(name, error.message) : error;
  }
}
