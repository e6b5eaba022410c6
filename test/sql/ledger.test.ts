import { expect, test } from "vitest";
import { erase } from "../../src/store/erasure/erase.js";
import { call, DAY, FRAUD, failure, HOUR, seeded, TEAM, traffic, write } from "./calls.js";
import { expectSummariesRight, onBothDatabases } from "./databases.js";

const NOON = Date.UTC(2026, 5, 1, 12);
const priced = (time, fields?) => call([[FRAUD, [0.9]]], { at: Date.parse(time), cost_usd: 1, ...fields });
const pick = (rows, ...columns) => rows.map((row) => columns.map((column) => row[column]));

onBothDatabases((db) => {
  test("a failure is one row, and is on the bill only if its reply had begun", async () => {
    const fields = { key_name: "app", latency_ms: 3, retry_after_s: 7, external_ref: "rf", upstream_request_id: "u" };
    const limited = failure({ at: NOON, tags: { team: "risk" }, ...fields });
    const inBody = failure({ at: NOON + 1, kind: "chat", failure_reason: "in_body", failure_code: undefined });
    await write(db, limited, inBody, limited);
    await write(db, limited, inBody);
    expect(await db.rows("select * from failures order by ts")).toMatchObject([
      { ...fields, request_id: limited.record.request_id, reason: "status", code: 429, tags: { team: "risk" } },
      { reason: "in_body", code: null, tags: {}, model_requested: "jev-latest" },
    ]);
    expect(await db.column("select request_id from requests")).toEqual([inBody.record.request_id]);
    await expectSummariesRight(db);
  });

  test("error_totals adds the failures to the counts of the first release", async () => {
    await db.run(
      `insert into error_counts values (gen_random_uuid(), '2026-06-01 12:10Z', 'shop', 'typesafe', 'status', 429, 17)`,
    );
    await write(db, failure({ at: NOON + 1 }), failure({ at: NOON + HOUR }), failure({ at: NOON, project: "bank" }));
    const calls = async (args) => (await db.statistic("error_totals", args)).map((row) => row.calls);
    expect(await calls({ step: "1 minute", projects: ["shop"] })).toEqual([18, 1]);
    expect(await calls({ step: "1 month" })).toEqual([1, 19]);
    expect(await calls({ since: new Date(NOON + HOUR) })).toEqual([1]);
  });

  test("failures are found by upstream, code, tag and reference", async () => {
    const risk = { tags: { team: "risk", env: "prod" } };
    const made = [
      risk,
      risk,
      { ...risk, failure_code: 500 },
      { upstream: "other", tags: { env: "prod" }, external_ref: "x" },
    ];
    const calls = made.map((fields, index) => failure({ at: NOON + index, ...fields }));
    await write(db, calls);
    const totals = async (args) => pick(await db.statistic("failure_totals", args), "upstream", "code", "calls");
    expect(await totals({ with_tags: { team: "risk" } })).toEqual([
      ["typesafe", 429, 2],
      ["typesafe", 500, 1],
    ]);
    expect(await totals({ reference: "x", of_upstream: "other", of_reason: "status" })).toEqual([["other", 429, 1]]);
    expect(pick(await db.statistic("failure_tags", { of_code: 429 }), "name", "value", "calls")).toEqual([
      ["env", "prod", 3],
      ["team", "risk", 2],
    ]);
    const ids = calls.map(({ record }) => record.request_id);
    const page = await db.statistic("latest_failures", { before_id: ids[3], max_rows: 2 });
    expect(page.map((row) => row.request_id)).toEqual([ids[2], ids[1]]);
  });

  test("a shadow is on the bill, and in no decision, latency, failure or model change", async () => {
    const app = call([[FRAUD, [0.9]]], { at: NOON, cost_usd: 1, latency_ms: 10 });
    const shadow = { at: NOON, shadow_of: app.record.request_id, asked: [0], latency_ms: 5000 };
    const answered = call([[FRAUD, [0.1]]], { ...shadow, model_served: "next", cost_usd: 2, input_tokens: 5 });
    expect(await write(db, app, answered, failure(shadow))).toBe(1);
    expect(pick(await db.statistic("spend", { split_by: "kind" }), "calls", "cost_usd")).toEqual([[2, 3]]);
    expect(await Promise.all(["decisions", "failures", "model_changes"].map(db.count))).toEqual([1, 0, 0]);
    expect((await db.statistic("request_latency"))[0].p99_ms).toBeLessThan(11);
    expect(await db.column("select answer from shadow_answers")).toEqual(["false"]);
  });

  test("a decision keeps the gate's action, and a record of the first release gets its kind", async () => {
    const answers = [FRAUD, TEAM].map((question) => [question, null]);
    await write(db, call(answers, { at: NOON, actions: [[1, "review"]] }), call([], { at: NOON + 1, format: "chat" }));
    expect(await db.column("select action from answers order by decision_id")).toEqual([null, "review"]);
    expect(await db.column("select kind from requests order by ts")).toEqual(["decision", "chat"]);
  });

  test("steps of months follow the calendar, and spend's days follow a zone's clock changes", async () => {
    const times = ["2026-01-31T23:30:00Z", "2026-02-28T23:30:00Z", "2026-03-29T22:30:00Z", "2026-03-31T22:30:00Z"];
    await write(
      db,
      times.map((time) => priced(time, { unread: "too_large" })),
    );
    const starts = async (name, args) =>
      (await db.statistic(name, args)).map((row) => `${row.ts.slice(5, 13)} ${row.calls} ${row.unread_calls}`);
    for (const name of ["spend", "request_totals"]) {
      expect(await starts(name, { step: "1 month" })).toEqual(["01-01T00 1 1", "02-01T00 1 1", "03-01T00 2 2"]);
      expect(await starts(name, { step: "1 year", since: "2026-01-31T23:10:00Z" })).toEqual(["01-01T00 4 4"]);
    }
    const berlin = { time_zone: "Europe/Berlin" };
    expect(await starts("spend", { ...berlin, step: "1 month" })).toEqual([
      "01-31T23 1 1",
      "02-28T23 2 2",
      "03-31T22 1 1",
    ]);
    expect((await starts("spend", { ...berlin, step: "1 day" }))[2]).toBe("03-29T22 1 1");
  });

  test("a tag's name is never SQL", async () => {
    await write(db, priced("2026-06-01T00:00:00Z"));
    expect(pick(await db.statistic("spend", { split_by: "tag:'); select 1 --%s" }), "name", "calls")).toEqual([
      [null, 1],
    ]);
    await expect(db.statistic("spend", { split_by: "cost_usd" })).rejects.toThrow("split_by must be");
  });

  test("cost by tag from the summaries is that of the calls, in any period", async () => {
    const calls = traffic(7, 400, { span: 5 * DAY, end: NOON });
    for (const [index, { record }] of calls.entries()) {
      if (index % 9 === 0) record.tags_erased = true;
      if (index % 11 === 0) record.unread = "cut_reply";
    }
    await write(db, calls);
    const random = seeded(1);
    const periods = Array.from({ length: 6 }, () => {
      const since = NOON - random() * 5 * DAY;
      return {
        since: new Date(since),
        until: new Date(since + random() ** 2 * 5 * DAY + 3 * HOUR),
        projects: ["shop"],
      };
    });
    const figures = (row) => [row.calls, row.unpriced_calls, row.unread_calls, row.cost_usd?.toFixed(9)];
    for (const period of [{}, { until: new Date(NOON) }, ...periods]) {
      const totals = await db.statistic("tag_totals", { tag: "customer", ...period });
      const spend = await db.statistic("spend", { split_by: "tag:customer", ...period });
      expect(new Map(totals.map((row) => [row.value ?? `(${row.part})`, figures(row)]))).toEqual(
        new Map(spend.map((row) => [row.name ?? "(untagged)", figures(row)])),
      );
    }
    const capped = await db.statistic("tag_totals", { tag: "customer", max_rows: 2 });
    expect(capped.map((row) => row.part).sort()).toEqual(["erased", "others", "tagged", "tagged", "untagged"]);
    expect(capped.reduce((sum, row) => sum + row.calls, 0)).toBe(400);
    expect(await db.statistic("tag_names")).toMatchObject([{ name: "customer" }]);
    expect(await db.statistic("tag_names", { projects: ["idle"] })).toEqual([]);
  });

  test("an erased call's spend is apart from the untagged, and its tag leaves the summaries", async () => {
    const time = "2026-06-01T00:00:00Z";
    await write(db, priced(time, { tags: { team: "ada" }, external_ref: "gone", cost_usd: 2 }), priced(time));
    await erase(db, { externalRef: "gone" });
    expect(pick(await db.statistic("spend", { split_by: "tag:team" }), "name", "cost_usd")).toEqual([
      ["(erased)", 2],
      [null, 1],
    ]);
    expect(await db.column("select distinct tag_value from tag_days")).toEqual([""]);
  });

  test("after a rollback the older model serves now", async () => {
    const served = (model, hour) => priced(new Date(NOON + hour * HOUR).toISOString(), { model_served: model });
    const serving = () => db.column("select model_served from served_models where serves_now");
    await write(db, served("old", 0), served("new", 2));
    await write(db, served("old", 1));
    expect(await serving()).toEqual(["new"]);
    await write(db, served("old", 3));
    expect(await serving()).toEqual(["old"]);
  });

  test("the look-ups give the rows of their views", async () => {
    const calls = traffic(3, 30, { span: 200 * DAY });
    await write(db, calls);
    const some = calls.slice(0, 9);
    const [ofCalls, ofDecisions] = [({ record }) => record.request_id, ({ id }) => id(1)].map(
      (id) => `'{${some.map(id)}}'`,
    );
    for (const [lookUp, view, count] of [
      [`calls_by_id(${ofCalls})`, `requests where request_id = any (${ofCalls})`, 9],
      [`decisions_by_id(${ofDecisions})`, `decisions where decision_id = any (${ofDecisions})`, 9],
      [`decisions_of_calls(${ofCalls})`, `decisions where request_id = any (${ofCalls})`, 27],
      [`details_by_id(${ofDecisions})`, `decision_details where decision_id = any (${ofDecisions})`, 9],
      ["details_by_id('{}')", "decision_details where false", 0],
    ]) {
      const found = await db.rows(`select * from ${lookUp} order by 1`);
      expect(found).toHaveLength(count);
      expect(found).toEqual(await db.rows(`select * from ${view} order by 1`));
    }
  });
});
