import { hash } from "node:crypto";
import type { Json } from "../formats/json.js";
import type { Definition } from "../formats/types.js";
import type { IdentifiedQuestion } from "./definition.js";

export const shortHash = (text: string): string => hash("sha256", text).slice(0, 32);

/**
 * The question as `wording: hash` stores it: its type and size, and none of its words. An option is its position, with
 * a hash by which a label finds it. Wordings that differ only by a number have the same `shape`.
 */
export function withHiddenWording({ questionId, json }: IdentifiedQuestion): IdentifiedQuestion {
  const definition: Definition = JSON.parse(json);
  const { schema, type } = definition;
  const shape = shortHash(json.replace(/\d+/g, "#"));
  const hidden = { schema, type, hidden: true, instructions: null, shape, ...hiddenAnswers(definition) };
  return { questionId, json: JSON.stringify(hidden), hidden: true };
}

function hiddenAnswers(definition: Definition): Record<string, Json> {
  if (definition.type === "noul") return { noul: { true: null, false: null } };
  if (definition.type === "score") return { levels: definition.levels.map(() => ({ label: null, description: null })) };
  const options = definition.options.map(({ value }, position) => ({
    value: position,
    description: null,
    hash: shortHash(typeof value === "string" ? value : JSON.stringify(value)),
  }));
  return { options };
}
