import type { Transaction } from "./database.js";

/**
 * For a transaction that reads one page of many. Where the statistics lag behind the rows, the planner expects few and
 * sorts all that remain, for every page.
 */
export async function walkIndexes(tx: Transaction): Promise<void> {
  await tx.execute(`
    set local enable_sort = off; set local enable_seqscan = off; set local enable_mergejoin = off;
    set local enable_hashjoin = off; set local max_parallel_workers_per_gather = 0; set local jit = off`);
}
