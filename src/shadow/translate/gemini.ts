import type { Dialect } from "./dialect.js";
import { hasOnly, isAbsent, isString, itemsOf, membersOf, objectOf } from "./raw-json.js";

const [THEIRS, OURS] = [
  ["true_description", "false_description"],
  ["true", "false"],
];

/** Gemini has its own names for a noul's two sides, and takes only text where systemone takes any value. */
export const gemini: Dialect = {
  stateFields: ["input"],
  toSystemone: { state: ifText, question: (json) => respelled(json, THEIRS, OURS) },
  fromSystemone: { state: ifText, question: (json) => respelled(json, OURS, THEIRS) },
};

function ifText(json?: string): string | undefined {
  return isString(json) ? json : undefined;
}

function respelled(json: string, sides: string[], newSides: string[]): string | undefined {
  const question: Map<string, string> = membersOf(json);
  if (!isString(question.get("instructions")) || !hasOnly(question, "type", "instructions", "criteria"))
    return undefined;
  const [type, criteria] = [question.get("type"), question.get("criteria")];
  const named = membersOf(criteria);
  if (type !== '"noul"') {
    const descriptions = type === '"score"' ? itemsOf(criteria) : [...named.values()];
    return descriptions.length > 0 && descriptions.every(isString) ? json : undefined;
  }
  if (isAbsent(criteria)) return json;
  const described = [...named].filter(([, text]) => !isAbsent(text));
  if (!hasOnly(named, ...sides) || !described.every(([, text]) => isString(text))) return undefined;
  const renamed = described.map(([side, text]): [string, string] => [newSides[sides.indexOf(side)] as string, text]);
  return objectOf(question.set("criteria", objectOf(renamed)));
}
