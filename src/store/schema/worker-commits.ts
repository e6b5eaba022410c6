import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "drizzle-orm";
import type { Database, Transaction } from "../connection/database.js";
import { DatabaseUnavailable } from "../connection/unavailable.js";

const POLL_MS = 500;
const MAX_WAIT_MS = 5 * 60_000;

/**
 * A worker of a Citus cluster that crashed in the middle of a commit hides that commit's rows until Citus finishes it,
 * which takes up to a minute and which only a superuser can hasten. This waits for the commits that are under way now.
 */
export async function waitForWorkersToCommit(database: Database): Promise<void> {
  const deadline = performance.now() + MAX_WAIT_MS;
  for (let waiting = await database.transaction(unfinishedCommits); waiting.length > 0; ) {
    if (performance.now() > deadline) {
      throw new DatabaseUnavailable("a Citus worker holds an unfinished commit; run recover_prepared_transactions()");
    }
    await sleep(POLL_MS);
    const unfinished = await database.transaction(unfinishedCommits);
    waiting = waiting.filter((name) => unfinished.includes(name));
  }
}

async function unfinishedCommits(tx: Transaction): Promise<string[]> {
  const [citus] = await tx.execute(sql`select from pg_extension where extname = 'citus'`);
  if (!citus) return [];
  const workers = await tx.execute<{ success: boolean; result: string }>(sql`
    select success, result from run_command_on_workers(
      'select string_agg(gid, '' '') from pg_prepared_xacts where database = current_database() and owner = current_user')`);
  const down = workers.find(({ success }) => !success);
  if (down) throw new DatabaseUnavailable(`a Citus worker is unavailable: ${down.result}`);
  return workers.flatMap(({ result }) => result.match(/citus_\S+/g) ?? []);
}
