import { and, type Column, eq, inArray, or, type SQL, sql } from "drizzle-orm";
import { spellingsOf } from "../../record/names.js";
import { formDecoded } from "../../record/tags.js";
import { textArray } from "../connection/text-array.js";

export interface Tag {
  key: string;
  value: string;
}

/** A call is erased if it meets every condition given. */
export interface ErasureFilter {
  project?: string;
  externalRef?: string;
  tag?: Tag;
  /** Text in a question's wording or options. It narrows the erasure to that question's decisions. */
  containing?: string;
  /** RFC 3339. */
  before?: string;
}

export type Filtered = Record<"ts" | "project" | "external_ref" | "tags", Column>;

/** Erasing an `item` leaves what its calls cost, so that totals still match the vendor's bill. */
export function partErasedBy({ externalRef, tag, containing }: ErasureFilter): "all" | "item" | "decision" {
  if (containing !== undefined) return "decision";
  return externalRef === undefined && tag === undefined ? "all" : "item";
}

/** Every condition but `containing`. */
export function matches(rows: Filtered, { project, externalRef, tag, before }: ErasureFilter): SQL | undefined {
  return and(
    project === undefined ? undefined : eq(rows.project, project),
    externalRef === undefined ? undefined : inArray(rows.external_ref, spellingsOf(externalRef)),
    tag && or(...valuesOf(tag).map((value) => sql`${rows.tags} @> ${JSON.stringify({ [tag.key]: value })}::jsonb`)),
    before === undefined ? undefined : sql`${rows.ts} < ${before}`,
  );
}

/** Every stored value that the user may mean: it may be given as it stood in the header, where `+` is a space. */
export function valuesOf({ value }: Tag): string[] {
  return [...new Set([value, formDecoded(value) ?? value].flatMap(spellingsOf))];
}

/** A `text[]` of what to look for in a wording or a label, or null. */
export function needlesOf({ containing: text }: ErasureFilter): SQL {
  if (text === undefined) return textArray(undefined);
  const capitalised = text.toLowerCase().replace(/(?<![\p{L}\p{M}])\p{L}/gu, (letter) => letter.toUpperCase());
  const cases = [text, text.toLowerCase(), text.toUpperCase(), capitalised];
  return sql`needles_of(${textArray(spellingsOf(text))}, ${textArray(cases.flatMap(spellingsOf))})`;
}
