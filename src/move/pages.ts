import { getTableColumns, type SQL, sql } from "drizzle-orm";
import type { PgColumn, PgTable } from "drizzle-orm/pg-core";
import type { Database, Transaction } from "../store/connection/database.js";
import { CHUNK_ENTRIES } from "../store/erasure/erase.js";

export interface Page {
  /** An array of the rows. JSON keeps the microseconds and digits that the driver's types would round. */
  json: string;
}

const namesOf = (columns: { name: string }[]): SQL =>
  sql.join(
    columns.map(({ name }) => sql.identifier(name)),
    sql`, `,
  );

/** The rows of a table, in the order of a unique key. */
export async function* pagesOf(source: Database, columns: [PgColumn, ...PgColumn[]]): AsyncGenerator<Page> {
  const { table } = columns[0];
  const key = namesOf(columns);
  for (let after = sql`true`; ; ) {
    const page = await source.transaction((tx) =>
      tx.execute<{ json: string }>(
        sql`select to_json(t)::text as json from ${table} t where ${after} order by ${key} limit ${CHUNK_ENTRIES}`,
      ),
    );
    const last = page.at(-1);
    if (!last) return;
    yield { json: `[${page.map((row) => row.json).join(",")}]` };
    after = sql`(${key}) > (select ${key} from json_populate_record(null::${table}, ${last.json}::json))`;
  }
}

/** A FROM item with the table's columns. */
export function rowsOf(table: PgTable, { json }: Page): SQL {
  return sql`json_populate_recordset(null::${table}, ${json}::json)`;
}

export function insertPage(
  tx: Transaction,
  table: PgTable,
  page: Page,
  { where = sql`true`, onConflict = sql`do nothing` } = {},
): Promise<unknown> {
  const columns = namesOf(Object.values(getTableColumns(table)).filter((column) => !column.generated));
  return tx.execute(sql`
    insert into ${table} as known (${columns}) select ${columns} from ${rowsOf(table, page)} moved where ${where}
    on conflict ${onConflict}`);
}
