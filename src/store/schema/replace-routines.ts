import { type SQL, sql } from "drizzle-orm";
import type { Transaction } from "../connection/database.js";
import { createRoutines, type Routines } from "./routines.js";

/** A function that a user's view or function calls, and that therefore cannot be dropped. */
type FunctionInUse = {
  name: string;
  /** Its name if it has to make way for one of another shape. */
  retired: string;
  parameters: string;
  result: string;
  /** Its own columns, from whichever function has its name. */
  forwarding: string;
};

type Statement = { name: string; statement: string };

/** What outlasts the clearing, because users may have built on it. */
export interface Kept {
  views: string[];
  functions: FunctionInUse[];
  grants: Statement[];
}

/**
 * Takes the named routines out of the way of migrations and of their successors. Views, and functions that users' own
 * objects call, stay as empty shells, and so keep their dependents and their grants.
 */
export async function clearRoutines(tx: Transaction, names: string[]): Promise<Kept> {
  const named = sql`(select json_array_elements_text(${JSON.stringify(names)}::json))`;
  const ours = sql`(select oid from pg_proc where pronamespace = 'decilog'::regnamespace and proname in ${named})`;
  const views = await tx.execute<Statement>(sql`
    select relname as name, format('create or replace view %I as select %s', relname,
      string_agg(format('null::%s as %I', format_type(atttypid, atttypmod), attname), ', ' order by attnum)) as statement
    from pg_class c join pg_attribute on attrelid = c.oid
    where relnamespace = 'decilog'::regnamespace and relkind = 'v' and relname in ${named} group by relname`);
  // Replacing a view resets options such as security_invoker.
  const grants = await tx.execute<Statement>(sql`
    select proname as name, format('revoke all on routine %I from public; grant execute on routine %1$I to %s', proname,
      string_agg(case grantee when 0 then 'public' else grantee::regrole::text end, ', ')) as statement
    from pg_proc, aclexplode(proacl) where oid in ${ours} group by proname
    union all
    select relname, format('alter view %I set (%s)', relname, array_to_string(reloptions, ', ')) from pg_class
    where relnamespace = 'decilog'::regnamespace and relkind = 'v' and relname in ${named} and reloptions is not null`);
  await runEach(tx, views);
  const inUse = sql`exists (select from pg_depend
    where refclassid = 'pg_proc'::regclass and refobjid = p.oid and not (classid = 'pg_proc'::regclass and objid in ${ours}))`;
  const functions = await describeFunctions(tx, sql`oid in ${ours} and ${inUse}`);
  for (const shell of functions) await forward(tx, shell.name, shell);
  const drops = await tx.execute<Pick<Statement, "statement">>(sql`
    select 'drop routine ' || string_agg(oid::regprocedure::text, ', ') as statement
    from pg_proc p where oid in ${ours} and not ${inUse} having count(*) > 0
    union all
    select 'drop type ' || string_agg(quote_ident(relname), ', ') from pg_class
    where relnamespace = 'decilog'::regnamespace and relkind = 'c' and relname in ${named} having count(*) > 0`);
  await runEach(tx, drops);
  return { views: views.map(({ name }) => name), functions, grants };
}

/** A function in use whose arguments or columns have changed is renamed, and goes on giving the columns it gave. */
export async function restoreRoutines(tx: Transaction, routines: Routines, kept: Kept): Promise<void> {
  const reshaped = await findReshaped(tx, routines, kept.functions);
  await retire(tx, reshaped);
  await createRoutines(tx, routines.files);
  for (const old of reshaped) await forward(tx, old.retired, old);
  const isCurrent = (name: string): boolean => routines.names.includes(name);
  for (const view of kept.views) if (!isCurrent(view)) await tx.execute(`drop view ${view}`);
  for (const { name, statement } of kept.grants) if (isCurrent(name)) await tx.execute(statement);
}

/** Only Postgres can read the new signatures out of the files, so they are run once on trial. */
async function findReshaped(tx: Transaction, { files }: Routines, inUse: FunctionInUse[]): Promise<FunctionInUse[]> {
  if (inUse.length === 0) return [];
  await tx.execute(sql`savepoint trial`);
  await retire(tx, inUse);
  await createRoutines(tx, files);
  const successors = await describeFunctions(tx, sql`pronamespace = 'decilog'::regnamespace`);
  await tx.execute(sql`rollback to savepoint trial`);
  const signature = ({ name, parameters, result }: FunctionInUse): string => `${name}(${parameters}) ${result}`;
  const unchanged = new Set(successors.map(signature));
  return inUse.filter((old) => !unchanged.has(signature(old)));
}

function describeFunctions(tx: Transaction, condition: SQL): Promise<FunctionInUse[]> {
  return tx.execute<FunctionInUse>(sql`
    select proname as name, proname || '_' || oid as retired, pg_get_function_arguments(oid) as parameters,
      pg_get_function_result(oid) as result, (
        select format('select %s from decilog.%I(%s)',
          coalesce(string_agg(quote_ident(name), ', ' order by place) filter (where mode <> 'i'), '*'), proname,
          string_agg(format('%I => $%s', name, place), ', ' order by place) filter (where place <= pronargs))
        from unnest(proargnames, proargmodes) with ordinality as argument (name, mode, place)
      ) as forwarding
    from pg_proc p where ${condition}`);
}

async function retire(tx: Transaction, functions: FunctionInUse[]): Promise<void> {
  for (const { name, retired } of functions) await tx.execute(`alter function ${name} rename to ${retired}`);
}

/** A body in quotes is bound by name at each call, so it holds no other routine in place. */
async function forward(
  tx: Transaction,
  name: string,
  { parameters, result, forwarding }: FunctionInUse,
): Promise<void> {
  await tx.execute(`
    set local check_function_bodies = off;
    create or replace function ${name}(${parameters}) returns ${result} language sql stable as $$ ${forwarding} $$;
    set local check_function_bodies = on`);
}

async function runEach(tx: Transaction, rows: Pick<Statement, "statement">[]): Promise<void> {
  for (const { statement } of rows) await tx.execute(statement);
}
