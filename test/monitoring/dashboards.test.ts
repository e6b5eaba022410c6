import { readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { dashboardFiles } from "../../monitoring/dashboards/files.js";
import { storeOutcomes } from "../../src/analysis/outcomes/store-outcomes.js";
import { openDatabase } from "../../src/store/connection/open.js";
import { migrate } from "../../src/store/schema/migrate.js";
import { hasComposePostgres, startComposePostgres } from "../docker/compose-postgres.js";
import { call, choice, DAY, failure, HOUR, write } from "../sql/calls.js";
import { query } from "../support/postgres.js";
import { decisionQueries, expandSql, readDashboard } from "./grafana.js";

test("the committed dashboards are what `npm run dashboards` writes", () => {
  for (const { url, json } of dashboardFiles()) expect(readFileSync(url, "utf8")).toBe(json);
});

test("every panel that shows money also shows what it lacks", () => {
  const panels = ["decilog-operations", "decilog-decisions"].flatMap((uid) => readDashboard(uid).panels);
  const withMoney = panels
    .map(({ targets }) => JSON.stringify(targets ?? []))
    .filter((text) => text.includes("cost_usd"));
  expect(withMoney).toHaveLength(7);
  for (const text of withMoney) expect(text).toMatch(/unpriced/i);
  // An unread call has no question to be counted under.
  for (const text of withMoney.filter((one) => !one.includes("question_list"))) expect(text).toMatch(/unread/i);
});

describe.runIf(hasComposePostgres)("as Compose's read-only role", () => {
  // Callers choose these names.
  const NAME = `it's "$__timeFrom()" <b>`;
  const now = Date.now();
  const variables = {};
  let postgres;

  const run = (sql, values = variables) =>
    query(postgres.grafanaUrl, expandSql(sql, { from: now - 7 * DAY, to: now, variables: values }));
  const sqlOf = (title) => decisionQueries().find(([name]) => name.startsWith(title))[1];

  beforeAll(async () => {
    postgres = await startComposePostgres();
    const database = openDatabase({ databaseUrl: postgres.decilogUrl });
    await migrate(database);
    const asked = choice(NAME, ["billing", "tech"]);
    const calls = (length, shares, fields) => Array.from({ length }, () => call([[asked, shares]], fields));
    const old = calls(500, [0.9, 0.1], { at: now - 3 * DAY, cost_usd: 0.002, model_served: "old" });
    const recent = calls(600, [0.3, 0.7], { at: now - 2 * HOUR, model_served: NAME, tags: { env: "prod" } });
    await write(database, old, recent, calls(1, [1, 0], { at: now - HOUR, project: "the-other", cost_usd: 50 }));
    await write(database, failure({ at: now - HOUR, tags: { env: "prod" } }));
    const rival = choice("rival", ["billing", "tech"]);
    const figures = { project: "trial", cost_usd: 0.001, latency_ms: 20, external_ref: "t-1" };
    const paired = Array.from({ length: 200 }, () => call([[rival, [0.9, 0.1]]], { at: now - HOUR, ...figures }));
    const shadows = paired.map(({ at, record }, index) =>
      call([[rival, index ? [0.9, 0.1] : [0.1, 0.9]]], {
        at,
        ...figures,
        shadow_of: record.request_id,
        asked: [0],
        model_served: "next",
      }),
    );
    await write(database, paired, shadows);
    await storeOutcomes(
      database,
      "trial",
      paired.map(({ id }) => ({ decision_id: id(), label: "billing" })),
    );
    const labels = recent
      .slice(0, 100)
      .map(({ id }, index) => ({ decision_id: id(), label: index < 60 ? "tech" : "billing", source: "random" }));
    await storeOutcomes(database, "shop", labels);
    await database.close();
    // Grafana starts with the first value of each.
    for (const name of ["project", "question", "wording", "model", "tag"]) {
      [variables[name]] = Object.values((await run(sqlOf(`the variable ${name}`)))[0]);
    }
  });
  afterAll(() => postgres?.close());

  test.each(decisionQueries())("%s has data in every column", async (_title, sql) => {
    const ofTrial = { project: "trial", question: Buffer.from("rival").toString("hex") };
    const rows = await run(sql, sql.includes("decilog.compare") ? ofTrial : variables);
    expect(rows).not.toEqual([]);
    expect(Object.keys(rows[0]).filter((column) => rows.every((row) => row[column] === null))).toEqual([]);
  });

  test("every query also runs while the variables are empty, as on a new database", async () => {
    for (const [, sql] of decisionQueries()) {
      await expect(run(sql, { project: "", question: "", wording: "", model: "", tag: "" })).resolves.toBeInstanceOf(
        Array,
      );
    }
  });

  test("the figures are those of the chosen project and model", async () => {
    expect(await run(sqlOf("Calls and cost"))).toEqual([
      { Calls: "1100", Cost: expect.closeTo(1, 9), "Unpriced calls": "600", "Unread calls": "0" },
    ]);
    expect(await run(sqlOf("Calibration"))).toEqual([
      { "Probability from": "0.70", "Stated probability": expect.closeTo(0.7, 9), Accuracy: 0.6 },
    ]);
    expect((await run(sqlOf("By the tag"))).map(({ Value, Calls }) => [Value, Calls])).toEqual([
      ["(untagged)", "500"],
      ["prod", "600"],
    ]);
  });

  test("a caller's text reaches no variable, and an annotation only as text", async () => {
    expect(Object.values(variables).join("")).toMatch(/^\w+$/);
    expect(await run(sqlOf("the annotation"))).toMatchObject([
      { text: `jev-latest: old to it's "$__timeFrom()" &lt;b>` },
    ]);
  });
});
