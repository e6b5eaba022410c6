// How fast a backlog drains into a real Postgres: tsx bench/drain.ts [--decisions N] [--embedded]
import { createHash } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { createLog } from "../src/log.js";
import { startStore } from "../src/store/store.js";
import { call, choice, noul, score, seeded } from "../test/sql/calls.js";
import { append, spoolOf } from "../test/store/backlog.js";
import { startPostgres } from "../test/support/postgres.js";

const { values } = parseArgs({
  options: { decisions: { type: "string", default: "1000000" }, embedded: { type: "boolean", default: false } },
});
const CALLS_A_WRITE = 50;
const calls = Math.ceil(Number(values.decisions) / 3 / CALLS_A_WRITE) * CALLS_A_WRITE;
const questions = [noul("fraud"), choice("team", ["billing", "shipping", "other"]), score("urgency", 3)];
const random = seeded(1);
const rounded = (value) => Math.round(value * 1e4) / 1e4;

/** The calls of an outage, 500 a second, each with its own state, reference and answers. */
function nthCall(n, end) {
  const p = rounded(random());
  const split = [p, rounded((1 - p) / 2), rounded((1 - p) / 2)];
  return call(
    questions.map((question) => [question, question.type === "noul" ? [p] : split]),
    {
      at: end - (calls - n) * 2,
      input_tokens: 180,
      cost_usd: 0.00000756,
      cost_source: "upstream",
      latency_ms: rounded(50 + 100 * random()),
      state_hash: createHash("sha256").update(String(n)).digest("hex"),
      external_ref: `order-${n}`,
      tags: { feature: "checkout" },
    },
  );
}

const dataDir = mkdtempSync(join(tmpdir(), "decilog-"));
const cluster = values.embedded ? undefined : await startPostgres();
try {
  const backlog = await spoolOf(join(dataDir, "spool"), []);
  for (let n = 0, end = Date.now(); n < calls; n += CALLS_A_WRITE) {
    await append(
      backlog,
      Array.from({ length: CALLS_A_WRITE }, (_, offset) => nthCall(n + offset, end)),
    );
  }
  console.log(`Backlog: ${calls * 3} decisions in ${Math.round(backlog.bytes / 2 ** 20)} MiB`);

  let started: number | undefined;
  const config = { dataDir, databaseUrl: (await cluster?.createDatabase())?.url, projects: new Map() };
  const store = startStore({
    currentConfig: () => config,
    backlog,
    secretFingerprint: "bench",
    log: await createLog("warn"),
    events: { databaseUp: () => (started ??= performance.now()), stored() {}, setAside() {}, secretMismatch() {} },
  });
  await store.drain(3_600_000);
  const seconds = (performance.now() - Number(started)) / 1000;
  const [{ count }] = await store.database.transaction((tx) => tx.execute("select count(*) from decisions"));
  await store.close();
  console.log(`Stored ${count} of ${calls * 3} in ${seconds.toFixed(1)} s: ${Math.round(count / seconds)} a second`);
  if (Number(count) !== calls * 3) process.exitCode = 1;
} finally {
  await cluster?.close();
  rmSync(dataDir, { recursive: true });
}
