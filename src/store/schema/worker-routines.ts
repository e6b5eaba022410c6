import { sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.js";

/**
 * Left alone, Citus sends its workers each routine as it is created, and trips over the order. So they are created on
 * the coordinator, and the workers then get the ones that a query may call there: those that need no table or type.
 */
export async function createForWorkersToo(tx: Transaction, create: () => Promise<void>): Promise<void> {
  await tx.execute(sql`set local citus.enable_ddl_propagation = off`);
  await create();
  await tx.execute(sql`set local citus.enable_ddl_propagation = on`);
  const shared = await tx.execute<{ statement: string }>(sql`
    with recursive ours as (select oid, proparallel from pg_proc where pronamespace = 'decilog'::regnamespace), local (oid) as (
      select oid from ours where proparallel <> 's' or exists (
        select from pg_depend where objid = ours.oid and refclassid in ('pg_class'::regclass, 'pg_type'::regclass))
      union
      select objid from local join pg_depend on refobjid = local.oid and classid = 'pg_proc'::regclass
    )
    select pg_get_functiondef(oid) as statement from ours
    where oid not in (select oid from local) and exists (select from pg_extension where extname = 'citus') order by oid`);
  for (const { statement } of shared) await tx.execute(statement);
}
