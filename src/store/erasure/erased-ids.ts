import { sql } from "drizzle-orm";
import type { Database } from "../connection/database.js";

/** A retry must not bring back a call that was erased whole, but loading it again on purpose may. */
export async function allowErasedIdsAgain(database: Database, requestIds: string[]): Promise<void> {
  await database.transaction((tx) =>
    tx.execute(sql`
      delete from erased_ids
      where part = 'all' and id = any (array(select json_array_elements_text(${JSON.stringify(requestIds)}::json)::uuid))`),
  );
}
