import { and, type Column, eq, type SQL, sql } from "drizzle-orm";
import { spellingsOf } from "../../record/names.js";
import { formDecoded } from "../../record/tags.js";

/** A call is erased if it meets every condition given. */
export interface ErasureFilter {
  project?: string;
  externalRef?: string;
  tag?: { key: string; value: string };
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

/**
 * Every stored form that the user may mean. Accents have two spellings in Unicode, and a tag may be given as it stood in
 * the header, where `+` is a space.
 */
export function readingsOf(filter: ErasureFilter): ErasureFilter[] {
  const { externalRef, tag } = filter;
  const references = externalRef === undefined ? [undefined] : spellingsOf(externalRef);
  const values = tag && new Set([tag.value, formDecoded(tag.value) ?? tag.value].flatMap(spellingsOf));
  const tags = values ? [...values].map((value) => ({ key: tag.key, value })) : [undefined];
  return references.flatMap((externalRef) => tags.map((tag) => ({ ...filter, externalRef, tag })));
}

/** Every condition but `containing`. */
export function matches(rows: Filtered, { project, externalRef, tag, before }: ErasureFilter): SQL | undefined {
  return and(
    project === undefined ? undefined : eq(rows.project, project),
    externalRef === undefined ? undefined : eq(rows.external_ref, externalRef),
    tag && sql`${rows.tags} @> jsonb_build_object(${tag.key}::text, ${tag.value}::text)`,
    before === undefined ? undefined : sql`${rows.ts} < ${before}`,
  );
}
