import { storable } from "./text.js";

const MAX_TAGS = 20;
const MAX_CHARACTERS = 256;
const TAG_KEY = /^[A-Za-z0-9_.-]{1,64}$/;

/** Told of each tag or reference that is dropped. The cause never quotes it. */
export type OnDropped = (kind: "tag" | "external_ref", cause: string) => void;

/** The tags that keep to the rules. A later tag replaces an earlier one of the same key. */
export function validTags(
  pairs: Iterable<[key: string, value: unknown]>,
  onDropped: OnDropped,
): Record<string, string> | undefined {
  const tags = new Map<string, string>();
  for (const [key, value] of pairs) {
    if (!TAG_KEY.test(key)) onDropped("tag", "a tag's key must be 1 to 64 of A-Z, a-z, 0-9, _, . and -");
    else if (!fits(value)) onDropped("tag", `a tag's value must be text of at most ${MAX_CHARACTERS} characters`);
    else if (tags.size >= MAX_TAGS && !tags.has(key)) onDropped("tag", `a call takes at most ${MAX_TAGS} tags`);
    else tags.set(key, storable(value));
  }
  return tags.size > 0 ? Object.fromEntries(tags) : undefined;
}

export function validReference(reference: unknown, onDropped: OnDropped): string | undefined {
  if (fits(reference)) return storable(reference) || undefined;
  onDropped("external_ref", `a reference must be UTF-8 text of at most ${MAX_CHARACTERS} characters`);
  return undefined;
}

function fits(value: unknown): value is string {
  if (typeof value !== "string" || value.length > MAX_CHARACTERS * 2) return false;
  return value.length <= MAX_CHARACTERS || [...value].length <= MAX_CHARACTERS;
}
