import { hash } from "node:crypto";
import { vi } from "vitest";
import { storeOutcomes } from "../../src/analysis/outcomes/store-outcomes.js";
import { startMock } from "../../src/mock/server.js";
import { openDatabase } from "../../src/store/connection/open.js";
import { call, choice, DAY, HOUR, noul, score, write } from "../sql/calls.js";
import { startDecilog } from "../support/decilog.js";
import { startFaultRelay } from "../support/fault-relay.js";
import { PATIENCE_MS } from "../support/patience.js";
import { createDatabase, hasPostgres } from "../support/postgres.js";

/** Text that would show as an element, or end an attribute or a script, if it were not escaped. */
export const MARKUP = `'"></script><i id=planted>&amp;`;

export const ARABIC = "هل طلب العميل refund لهذا الطلب؟";

export const fraud = noul("fraud", "Is this order fraudulent?");
export const team = choice("team", ["billing", "shipping", "returns"], "Which team takes it?");
export const marked = choice(MARKUP, [MARKUP, "plain"], MARKUP);
export const diagnosis = score("diagnosis", 3, "How ill is the patient?");
const category = choice(
  "category",
  ["Mice", "Keyboards"].map((last) => `${"Electronics > Accessories > ".repeat(21)}${last}`),
  ARABIC,
);

const SCOPES = {
  shop: ["shop", "read", "write", "proxy"],
  operator: ["shop", "read", "metrics"],
  writer: ["shop", "write", "proxy", "metrics"],
  clinic: ["clinic", "read"],
  newcomer: ["newcomer", "read"],
};
export const keyOf = (name) => `key-of-${name}`;

function inventCalls(now) {
  const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
  const priced = { cost_usd: 0.01, latency_ms: 100 };
  const upgraded = { ...priced, model_served: "jev-1.15.0" };
  return {
    // 40 answers of true at 0.9, of which 30 are right; then 20 of false at 0.6 from a new model, with no labels.
    sure: times(40, (index) =>
      call([[fraud, [0.9]]], { ...priced, at: now - 3 * DAY + index, tags: { region: "eu" } }),
    ),
    unsure: times(20, (index) =>
      call([[fraud, [0.4]]], { ...upgraded, at: now - HOUR + index, external_ref: `order-${index}` }),
    ),
    // The answers swing from billing to returns. None has a price.
    baseline: times(500, (index) => call([[team, [0.8, 0.15, 0.05]]], { at: now - 2 * DAY + index })),
    drifted: times(500, (index) => call([[team, [0.05, 0.15, 0.8]]], { at: now - 2 * HOUR + index })),
    refused: call([[fraud, null]], { ...upgraded, at: now - 3 * HOUR }),
    old: call([[fraud, [0.9]]], { ...priced, at: now - 20 * DAY }),
    untidy: call([[category, [0.8, 0.2]]], { at: now - 40 * DAY, external_ref: "r".repeat(200) }),
    withMarkup: call([[marked, [0.75, 0.25]]], {
      at: now - 4 * HOUR,
      model_requested: MARKUP,
      model_served: MARKUP,
      external_ref: MARKUP,
      tags: { note: MARKUP },
    }),
    clinic: ["clinic-1", "clinic-2"].map((model_served, index) =>
      call(
        [
          [diagnosis, [0.2, 0.3, 0.5]],
          [fraud, [0.9]],
        ],
        { project: "clinic", model_served, at: now - HOUR + index, external_ref: "patient-7", tags: { region: "eu" } },
      ),
    ),
  };
}

/** A running decilog with keys, a mock upstream, and known decisions in two of its three projects. On Postgres, `relay` can cut it off. */
export async function startShop() {
  const postgres = hasPostgres ? await createDatabase() : undefined;
  const relay = postgres && (await startFaultRelay(postgres.url));
  const mock = await startMock();
  const settings = {
    upstreams: { mock: { url: mock.url, format: "systemone" } },
    projects: { shop: {}, clinic: {}, newcomer: {} },
  };
  const keys = Object.entries(SCOPES).map(([name, [project, ...scopes]]) => ({
    name,
    project,
    scopes,
    sha256: hash("sha256", keyOf(name)),
  }));
  const decilog = await startDecilog({ config: { ...settings, keys }, databaseUrl: relay?.url });
  await vi.waitUntil(() => decilog.metric("database_up", {}, keyOf("operator")), {
    timeout: PATIENCE_MS,
    interval: 200,
  });

  const calls = inventCalls(Date.now());
  const database = openDatabase({ dataDir: decilog.dataDir, databaseUrl: postgres?.url });
  await write(database, ...Object.values(calls));
  await storeOutcomes(database, "shop", [
    ...calls.sure.map((made, index) => ({ decision_id: made.id(), label: index >= 10, source: "audit" })),
    { decision_id: calls.withMarkup.id(), label: MARKUP, source: MARKUP },
  ]);
  await storeOutcomes(database, "clinic", [{ decision_id: calls.sure[0].id(), label: true, source: "clinic-notes" }]);
  // As version 0.1.0 counted failures.
  await database.transaction((tx) =>
    tx.execute(`insert into error_counts (count_id, ts, project, upstream, reason, code, calls)
      values (gen_random_uuid(), hour_of(now() - interval '20 days'), 'shop', 'mock', 'timeout', 504, 7)`),
  );
  await database.close();

  return {
    decilog,
    mock,
    relay,
    calls,
    settings,
    /** A call through the proxy. */
    ask: (reference) =>
      fetch(`${decilog.url}/p/${keyOf("shop")}/v1/systemone`, {
        method: "POST",
        headers: { "x-trimset-external-ref": reference },
        body: JSON.stringify({ model: "live-1", state: "", questions: { live: { type: "noul" } } }),
      }).then((reply) => reply.text()),
    async stop() {
      await decilog.stop();
      await mock.close();
      relay?.close();
      await postgres?.drop();
    },
  };
}
