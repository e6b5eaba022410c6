import { ApiError } from "../api/errors.js";

export type Query = Record<string, string | undefined>;

/** No stored name, tag or reference is longer. */
const MAX_CHARACTERS = 1024;

export class BadParameter extends ApiError {
  constructor(
    readonly parameter: string,
    problem: string,
  ) {
    super(400, "invalid_request", `${parameter}: ${problem}`);
  }
}

/** A form sends its empty fields too, so empty means absent. */
export function textIn(query: Query, name: string): string | undefined {
  const text = query[name]?.trim();
  if (text?.includes("\0")) throw new BadParameter(name, "expected text without a NUL character");
  if (text && text.length > MAX_CHARACTERS)
    throw new BadParameter(name, `expected at most ${MAX_CHARACTERS} characters`);
  return text || undefined;
}

export function isUuid(text: string): boolean {
  return /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(text);
}

export function link(path: string, parameters: Record<string, string | null | undefined> = {}): string {
  const given = Object.entries(parameters).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}
