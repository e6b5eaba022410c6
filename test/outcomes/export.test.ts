import Papa from "papaparse";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { exportRecords } from "../../src/analysis/decisions/export-records.js";
import { call, choice, DAY, noul, write } from "../sql/calls.js";
import { runCli } from "../support/decilog.js";
import { hasPostgres, openTestDatabase } from "../support/postgres.js";

const [urgent, team] = [noul("urgent"), choice("team", ["billing", "tech"])];
const START = Date.parse("2026-11-01T00:00:00Z");
const both = [
  [urgent, [0.25]],
  [team, null],
];
const first = call(both, {
  at: START + 1,
  external_ref: '=HYPERLINK("x")',
  tags: { team: "a,b" },
  cost_usd: 0.5,
  latency_ms: 12.5,
  state_hash: "ab".repeat(32),
});
// Several to a millisecond, over three weekly partitions.
const calls = [
  first,
  ...Array.from({ length: 40 }, (_, index) => call(both, { at: START + (1 + (index >> 1)) * DAY })),
];
const other = call([[urgent, [1]]], {
  at: START + 2,
  project: "other",
  model_requested: undefined,
  model_served: undefined,
});

describe.each(hasPostgres ? ["embedded", "postgres"] : ["embedded"])("on %s", (kind) => {
  let database;
  beforeAll(async () => {
    database = await openTestDatabase(kind);
    await write(database, calls, other);
  });
  afterAll(() => database.close());

  async function idsOf(filter, size = 7) {
    const ids = [];
    for await (const page of exportRecords(database, filter, size))
      ids.push(...page.map((json) => JSON.parse(json).decision_id));
    return ids;
  }
  const cli = (...args) =>
    runCli(["export", "--data-dir", database.dataDir, ...args], { env: { DATABASE_URL: database.url } });

  test("pages that end inside a call or a millisecond give each decision once, in order", async () => {
    const all = [other.id(), ...calls.flatMap(({ id }) => [id(0), id(1)])].sort();
    expect(await idsOf({})).toEqual(all);
    expect(await idsOf({}, all.length)).toEqual(all);
  });

  test("it filters by project, question and time", async () => {
    expect(await idsOf({ project: "other" })).toEqual([other.id()]);
    const teams = calls.map(({ id }) => id(1)).sort();
    expect(await idsOf({ question: "team" })).toEqual(teams);
    expect(await idsOf({ question: team.id })).toEqual(teams);
    expect(await idsOf({ question: "team", from: "2026-11-02T00:00:00Z", to: "2026-11-03T00:00:00Z" })).toEqual(
      teams.slice(1, 3),
    );
  });

  test("a line is record/1 and nothing more", async () => {
    const { stdout } = await cli("--project", "shop", "--to", "2026-11-02", "--time-zone", "Asia/Tokyo");
    const records = stdout.trimEnd().split("\n").map(JSON.parse);
    expect(records).toHaveLength(2);
    expect(records[0]).toEqual({
      schema: "record/1",
      decision_id: first.id(),
      request_id: first.record.request_id,
      ts: "2026-11-01T00:00:00.001Z",
      format: "systemone",
      question_id: urgent.id,
      question_name: "urgent",
      type: "noul",
      model_requested: "jev-latest",
      model_served: "jev-1.14.0",
      probabilities: [0.25],
      refusal: false,
      latency_ms: 12.5,
      cost_usd: 0.25,
      tags: { team: "a,b" },
      external_ref: '=HYPERLINK("x")',
      state_hash: "ab".repeat(32),
      state_hash_alg: "hmac-sha256/1",
    });
    expect(records[1]).toMatchObject({ probabilities: null, refusal: true });
  });

  test("it filters by reference and by tags", async () => {
    const ofFirst = [first.id(0), first.id(1)];
    expect(await idsOf({ externalRef: '=HYPERLINK("x")' }, 1)).toEqual(ofFirst);
    expect(await idsOf({ tags: [{ key: "team", value: "a,b" }], question: "team" })).toEqual([first.id(1)]);
    expect(await idsOf({ tags: [{ key: "team", value: "a,b" }], externalRef: "other" })).toEqual([]);
    expect((await cli("--tag", "team=a,b", "--external-ref", '=HYPERLINK("x")')).stdout).toContain(first.id(1));
    expect(await cli("--tag", "team=a,b", "--tag", "env=prod")).toMatchObject({ stdout: "", code: 0 });
  });

  test("both model names are text where the call named none", async () => {
    const { value } = await exportRecords(database, { project: "other" }).next();
    expect(JSON.parse(value[0])).toMatchObject({ model_requested: "unknown", model_served: "unknown", tags: {} });
  });

  test("CSV holds no formula", async () => {
    const { data } = Papa.parse((await cli("--csv")).stdout.trimEnd(), { header: true });
    expect(data).toHaveLength(83);
    expect(data[0]).toMatchObject({
      external_ref: `'=HYPERLINK("x")`,
      tags: '{"team":"a,b"}',
      probabilities: "[0.25]",
    });
  });
});

test("an ambiguous date is refused", async () => {
  expect(await runCli(["export", "--from", "01/02/2026"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--date-order"),
  });
});
