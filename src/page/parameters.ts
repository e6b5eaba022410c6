import { ApiError } from "../api/errors.js";

export type Query = URLSearchParams;

/** No stored name, tag or reference is longer. */
const MAX_CHARACTERS = 1024;
const MAX_TAGS = 20;

export class BadParameter extends ApiError {
  constructor(
    readonly parameter: string,
    problem: string,
  ) {
    super(400, "invalid_request", `${parameter}: ${problem}`);
  }
}

export function checkedText(name: string, text: string): string {
  if (text.includes("\0")) throw new BadParameter(name, "expected text without a NUL character");
  if (text.length > MAX_CHARACTERS) throw new BadParameter(name, `expected at most ${MAX_CHARACTERS} characters`);
  return text;
}

/** A form sends its empty fields too, so empty means absent. */
export function valuesIn(query: Query, name: string): string[] {
  return [...new Set(query.getAll(name).map((value) => value.trim()))].filter(Boolean);
}

export function textIn(query: Query, name: string): string | undefined {
  const [text, another] = valuesIn(query, name);
  if (another) throw new BadParameter(name, "expected one value, but the address has several");
  return text && checkedText(name, text);
}

export function oneOfIn<Value extends string>(query: Query, name: string, known: readonly Value[]): Value | undefined {
  const text = textIn(query, name);
  if (text === undefined || known.includes(text as Value)) return text as Value | undefined;
  throw new BadParameter(name, `expected one of ${known.join(", ")}`);
}

export function wholeNumberIn(query: Query, name: string): number | undefined {
  const text = textIn(query, name);
  if (text && !/^\d{1,9}$/.test(text)) throw new BadParameter(name, "expected a whole number");
  return text ? Number(text) : undefined;
}

export function probabilityIn(query: Query, name: string): number | undefined {
  const text = textIn(query, name);
  if (!text) return undefined;
  const [, digits, percent] = /^(\d+(?:[.,]\d{0,17})?|[.,]\d{1,17}) ?(%)?$/.exec(text) ?? [];
  const value = Number(`${digits?.replace(",", ".")}${percent ? "e-2" : ""}`);
  if (value <= 1) return value;
  throw new BadParameter(name, "expected a probability from 0 to 1, such as 0.7 or 70%");
}

export function idIn(query: Query, name: string, kind: "decision" | "request"): string | undefined {
  const text = textIn(query, name);
  if (text && !isUuid(text)) throw new BadParameter(name, `expected a ${kind} id`);
  return text;
}

/** Every `tag=name=value` of the address. A call must have them all. */
export function tagsIn(query: Query): Record<string, string> | undefined {
  const tags = new Map<string, string>();
  for (const text of valuesIn(query, "tag")) {
    const [, name, value] = /^([^=\s]+)\s*=\s*(.*)$/s.exec(checkedText("tag", text)) ?? [];
    if (name === undefined || value === undefined)
      throw new BadParameter("tag", "expected name=value, such as region=eu");
    if ((tags.get(name) ?? value) !== value)
      throw new BadParameter("tag", `no call matches, since a call has only one value for ${name}`);
    tags.set(name, value);
  }
  if (tags.size > MAX_TAGS) throw new BadParameter("tag", `expected at most ${MAX_TAGS} tags`);
  return tags.size > 0 ? Object.fromEntries(tags) : undefined;
}

/** For a view whose form stays on the page, so that a bad value can be put right. */
export function orProblem<Parsed>(parse: () => Parsed): [Parsed, undefined] | [undefined, BadParameter] {
  try {
    return [parse(), undefined];
  } catch (error) {
    if (error instanceof BadParameter) return [undefined, error];
    throw error;
  }
}

export function isUuid(text: string): boolean {
  return /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(text);
}
