import { storable } from "./text.js";

const MAX_TAGS = 20;
const MAX_CHARACTERS = 256;
const TAG_KEY = /^[A-Za-z0-9_.-]{1,64}$/;

const BAD_KEY = "a tag's key must be 1 to 64 of A-Z, a-z, 0-9, _, . and -";
const BAD_VALUE = `a tag's value must be text of at most ${MAX_CHARACTERS} characters`;
const TOO_MANY = `a call takes at most ${MAX_TAGS} tags`;
const BAD_REFERENCE = `a reference must be UTF-8 text of at most ${MAX_CHARACTERS} characters`;

/** How many broke one rule. The cause never quotes them. */
export interface Dropped {
  kind: "tag" | "external_ref";
  cause: string;
  count: number;
}

/** What an app says of a call. It is small however much was sent, so it is cheap to pass between threads. */
export interface Metadata {
  tags?: Record<string, string>;
  externalRef?: string;
  dropped?: Dropped[];
}

/** The tags and the reference that keep to the rules. A later tag replaces an earlier one of the same key. */
export function validMetadata(pairs: Iterable<[key: string, value: unknown]>, reference: unknown = ""): Metadata {
  const tags = new Map<string, string>();
  const dropped: Dropped[] = [];
  const drop = (kind: Dropped["kind"], cause: string): undefined => {
    const same = dropped.find((other) => other.cause === cause);
    if (same) same.count++;
    else dropped.push({ kind, cause, count: 1 });
  };
  for (const [key, value] of pairs) {
    if (!TAG_KEY.test(key)) drop("tag", BAD_KEY);
    else if (!fits(value)) drop("tag", BAD_VALUE);
    else if (tags.size >= MAX_TAGS && !tags.has(key)) drop("tag", TOO_MANY);
    else tags.set(key, storable(value));
  }
  const externalRef = fits(reference) ? storable(reference) || undefined : drop("external_ref", BAD_REFERENCE);
  return { tags: tags.size > 0 ? Object.fromEntries(tags) : undefined, externalRef, dropped };
}

function fits(value: unknown): value is string {
  if (typeof value !== "string" || value.length > MAX_CHARACTERS * 2) return false;
  return value.length <= MAX_CHARACTERS || [...value].length <= MAX_CHARACTERS;
}

/** A key or a value of the tags header, where `+` is a space. Undefined if its escapes are broken. */
export function formDecoded(text: string): string | undefined {
  if (!/[%+]/.test(text)) return text;
  try {
    return decodeURIComponent(text.replaceAll("+", " "));
  } catch {
    return undefined;
  }
}
