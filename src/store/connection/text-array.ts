import { type SQL, sql } from "drizzle-orm";

/** One `text[]` parameter, or null. drizzle would make a plain array into a list of parameters. */
export function textArray(texts: readonly string[] | undefined): SQL {
  return texts ? sql`array(select json_array_elements_text(${JSON.stringify(texts)}::json))` : sql`null::text[]`;
}
