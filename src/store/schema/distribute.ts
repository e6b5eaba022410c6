import { sql } from "drizzle-orm";
import { UserError } from "../../errors.js";
import type { Database, Transaction } from "../connection/database.js";
import { withoutRoutines } from "./migrate.js";

/** A decision shares its call's `ts`, so a hash of that column puts the two on one worker, where they are joined. */
const TABLES = ["request_rows", "decision_rows"];

export interface Distribution {
  workers: number;
  /** False if the tables were distributed already. */
  changed: boolean;
}

/** Spreads the large tables of a migrated database over the workers of its Citus cluster, with the rows they hold. */
export function distribute(database: Database): Promise<Distribution> {
  return database.transaction(
    async (tx) => {
      const workers = await countWorkers(tx);
      await tx.execute(sql`select pg_advisory_xact_lock(hashtext('decilog.migrate'))`);
      const [done] = await tx.execute(sql`select from pg_dist_partition where logicalrelid = ${TABLES[0]}::regclass`);
      // Creating the routines anew also gives the workers those that queries call there.
      if (!done) await withoutRoutines(tx, () => distributeTables(tx));
      return { workers, changed: !done };
    },
    { timeoutMs: 0 },
  );
}

async function countWorkers(tx: Transaction): Promise<number> {
  const [citus] = await tx.execute(sql`select from pg_extension where extname = 'citus'`);
  if (!citus) throw new UserError('--distribute needs a Citus coordinator, and this database has no extension "citus"');
  const workers = await tx.execute(
    sql`select from pg_dist_node where groupid > 0 and isactive and noderole = 'primary'`,
  );
  if (workers.length === 0)
    throw new UserError("this Citus cluster has no workers; add them with citus_add_node first");
  return workers.length;
}

async function distributeTables(tx: Transaction): Promise<void> {
  for (const [index, table] of TABLES.entries()) {
    await tx.execute(
      sql`select create_distributed_table(${table}, 'ts', colocate_with => ${TABLES[index - 1] ?? "none"})`,
    );
    // The coordinator would keep its own copy of each row, beyond the reach of any erasure.
    await tx.execute(sql`select truncate_local_data_after_distributing_table(${table})`);
  }
}
