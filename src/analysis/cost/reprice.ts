import { sql } from "drizzle-orm";
import type { PricedCall } from "../../pricing/cost.js";
import type { Cost } from "../../pricing/types.js";
import type { CallRecord } from "../../record/types.js";
import type { Database } from "../../store/connection/database.js";
import { walkIndexes } from "../../store/connection/walk-indexes.js";

export type StoredCall = PricedCall & Pick<CallRecord, "request_id" | "project" | "upstream" | "cost_usd">;

export interface RepriceScope {
  from?: string;
  to?: string;
  project?: string;
  /** Also the calls that already have a cost. */
  overwrite?: boolean;
}

/** For one served model. The sums are of the changed calls. */
export interface Repriced {
  model: string;
  changed: number;
  were: number;
  are: number;
  unpriced: number;
}

const CHUNK_CALLS = 2000;

/** Works out each call's cost again, and stores it if `apply`. A cost is never replaced by an unknown one. */
export async function reprice(
  database: Database,
  scope: RepriceScope,
  price: (call: StoredCall) => Cost | undefined,
  { apply }: { apply: boolean },
): Promise<Repriced[]> {
  const byModel = new Map<string, Repriced>();
  for await (const calls of callsIn(database, scope)) {
    const changes = [];
    for (const call of calls) {
      const cost = price(call);
      if (call.cost_usd !== undefined && (!cost || cost.usd === call.cost_usd)) continue;
      const model = call.model_served ?? "";
      const sums = byModel.get(model) ?? { model, changed: 0, were: 0, are: 0, unpriced: 0 };
      byModel.set(model, sums);
      sums[cost ? "changed" : "unpriced"]++;
      sums.were += call.cost_usd ?? 0;
      sums.are += cost?.usd ?? 0;
      if (cost) changes.push({ request_id: call.request_id, cost_usd: cost.usd, cost_source: cost.source });
    }
    const json = JSON.stringify(changes);
    if (apply && changes.length > 0)
      await database.transaction((tx) => tx.execute(sql`select set_costs(${json}::json)`));
  }
  return [...byModel.values()];
}

async function* callsIn(database: Database, scope: RepriceScope): AsyncGenerator<StoredCall[]> {
  const { from = "-infinity", to = "infinity", project, overwrite = false } = scope;
  for (let after = sql`true`; ; ) {
    const [page] = await database.transaction(
      async (tx) => {
        await walkIndexes(tx);
        return tx.execute<{ calls: string }>(sql`
          select json_strip_nulls(coalesce(json_agg(page), '[]'))::text as calls from (
            select request_id, project, upstream, kind, model_requested, model_served, input_tokens, cached_tokens,
              cache_write_tokens, cache_write_1h_tokens, output_tokens, billed_decisions, service_tier, extra_usage,
              reported_cost_usd, cost_usd
            from requests
            where ts >= ${from} and ts < ${to} and ${after} and (${overwrite} or cost_usd is null)
              and ${project === undefined ? sql`true` : sql`project = ${project}`}
            order by ts, request_id limit ${CHUNK_CALLS}
          ) page`);
      },
      { readOnly: true, timeoutMs: 0 },
    );
    const calls: StoredCall[] = JSON.parse(page?.calls as string);
    const last = calls.at(-1)?.request_id;
    if (!last) return;
    yield calls;
    after = sql`ts >= ts_of(${last}) and request_id > ${last}`;
  }
}
