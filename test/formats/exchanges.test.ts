import { existsSync, readdirSync, readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { FORMAT_NAMES } from "../../src/formats/index.js";
import { startDecilog } from "../support/decilog.js";
import { PATIENCE_MS } from "../support/patience.js";
import { createDatabase, hasPostgres } from "../support/postgres.js";
import { answering, call, startScriptedUpstream } from "../support/wire.js";

const OWN = new URL("../exchanges/", import.meta.url);
// Other people's recordings are not ours to ship. They are used where they lie beside the checkout.
const RECORDINGS = new URL("../../../shared/exchanges/", import.meta.url);

const read = (folder, name) => JSON.parse(readFileSync(new URL(name, folder), "utf8"));
const casesIn = (folder) =>
  (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.endsWith(".json") && name !== "prices.json")
    .map((name) => [name, read(folder, name)]);
const cases = [...new Map([...casesIn(OWN), ...casesIn(RECORDINGS)])];

test("the vendors' own recordings are among the cases", ({ skip }) => {
  skip(!existsSync(RECORDINGS), "no recordings lie in ../shared/exchanges");
  expect(cases.length).toBeGreaterThan(casesIn(OWN).length);
});

describe.each(hasPostgres ? ["embedded", "postgres"] : ["embedded"])("on %s", (kind) => {
  const replies = new Map();
  let upstream;
  let database;
  let proxy;
  let stored;

  beforeAll(async () => {
    upstream = await startScriptedUpstream();
    database = kind === "postgres" ? await createDatabase() : undefined;
    const prices = read(OWN, "prices.json");
    const upstreams = Object.fromEntries(FORMAT_NAMES.map((format) => [format, { url: upstream.url, format, prices }]));
    proxy = await startDecilog({ config: { upstreams }, databaseUrl: database?.url });
    for (const [name, { format, path, request, response }] of cases) {
      const headers = { "x-trimset-external-ref": name };
      replies.set(
        name,
        await call(proxy.url, `/${format}${upstream.on(answering(response))}${path}`, { body: request, headers }),
      );
    }
    await vi.waitUntil(async () => (await proxy.metric("spool_bytes")) === 0, { timeout: PATIENCE_MS });
    stored = await proxy.sql("select * from decisions order by decision_id");
  });

  afterAll(async () => {
    upstream.close();
    await proxy.stop();
    await database?.drop();
  });

  test.each(cases)("%s gives exactly its rows", (name, { format, response, questions, rows }) => {
    const { text, ids = [] } = replies.get(name);
    expect([text, ids.length]).toEqual([response, questions]);
    expect(stored.filter((row) => row.external_ref === name)).toEqual(
      rows.map(({ position, cost_usd, ...row }) =>
        expect.objectContaining({
          ...row,
          format,
          decision_id: ids[position],
          cost_usd: cost_usd === null ? null : expect.closeTo(cost_usd, 14),
        }),
      ),
    );
  });
});
