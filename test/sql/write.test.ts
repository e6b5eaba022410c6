import { expect, test } from "vitest";
import { readModelChanges } from "../../src/analysis/model-changes/latest.js";
import { writeBatch } from "../../src/store/ingest/write-batch.js";
import { runUpkeep } from "../../src/store/upkeep/chores.js";
import { clearOfMidnight } from "../support/midnight.js";
import { batchOf, call, choice, DAY, FRAUD, HOUR, noul, TEAM, traffic, URGENCY, write } from "./calls.js";
import { expectSummariesRight, onBothDatabases } from "./databases.js";

onBothDatabases((db) => {
  test("a call comes back through the views as it was recorded", async () => {
    const shared = { latency_ms: 12.345, tags: { env: "prod" }, external_ref: "rf-1", state_hash: "ab".repeat(32) };
    const amounts = {
      input_tokens: 5e9,
      cached_tokens: 2,
      cache_write_tokens: 3,
      cache_write_1h_tokens: 1,
      output_tokens: 4,
      billed_decisions: 5,
    };
    const own = {
      ...amounts,
      key_name: "app",
      upstream_request_id: "u1",
      reported_cost_usd: 0.5,
      cost_source: "project",
      kind: "decision",
      unread: "cut_reply",
      service_tier: "flex",
      extra_usage: { web_searches: 2 },
    };
    const answers = [
      [FRAUD, [0.07]],
      [TEAM, [1e-7, 0.30000000000000004, 0.7]],
      [URGENCY, null],
    ];
    const made = call(answers, {
      at: Date.UTC(2026, 4, 6, 7, 8, 9, 123),
      question_count: 4,
      cost_usd: 1,
      ...shared,
      ...own,
    });
    expect(await write(db, made)).toBe(3);

    const { decisions, ...fields } = made.record;
    const ts = "2026-05-06T07:08:09.123+00:00";
    expect(await db.rows("select * from requests")).toEqual([{ ...fields, ts, shadow_of: null, tags_erased: false }]);
    const common = { ...shared, ts, request_id: fields.request_id, project: "shop", cost_usd: 0.25 };
    expect(await db.rows("select * from decisions order by decision_id")).toMatchObject(
      answers.map(([{ id, name, type }, probabilities], position) => ({
        ...common,
        decision_id: made.id(position),
        question_id: id,
        question_name: name,
        type,
        probabilities,
        refusal: probabilities === null,
      })),
    );
    expect(await db.rows("select answer, probability from answers order by decision_id")).toEqual([
      { answer: "false", probability: 0.93 },
      { answer: "other", probability: 0.69999993 },
      { answer: null, probability: null },
    ]);
  });

  test("a call with no decisions, tags or model is one request", async () => {
    await write(db, call([], { format: "chat", model_requested: undefined, model_served: undefined, cost_usd: 1 }));
    expect(await db.rows("select tags, question_count from requests")).toEqual([{ tags: {}, question_count: 0 }]);
    expect(await db.count("decisions")).toBe(0);
  });

  test("any name stays itself", async () => {
    const names = [null, "", "null", "NULL", '["a",1]', '{"x"}', "a\\b,c", "😀 é", "😀".repeat(128)];
    const answers = names.map((name) => [{ ...FRAUD, name }, [0.5]]);
    await write(db, call(answers), call(answers, { model_served: undefined }), call(answers, { model_served: "" }));
    expect(await db.column("select question_name from decisions order by decision_id")).toEqual(
      [names, names, names].flat(),
    );
  });

  test("a replay, or a repeat within a batch, adds nothing", async () => {
    const calls = traffic(1, 60);
    expect(await write(db, calls.slice(0, 40), calls.slice(0, 5))).toBe(120);
    expect(await write(db, calls)).toBe(60);
    expect(await write(db, calls)).toBe(0);
    expect([await db.count("requests"), await db.count("decisions")]).toEqual([60, 180]);
    await expectSummariesRight(db);
  });

  test("late rows join the summaries of their own hours", async () => {
    for (const seed of [1, 2, 3]) await write(db, traffic(seed, 80, { span: 5 * HOUR * seed }));
    await expectSummariesRight(db);
  });

  test("decisions land without their definition, which a later batch supplies", async () => {
    const { records } = batchOf([call([[TEAM, [0.1, 0.8, 0.1]]])]);
    expect(await writeBatch(db, { records, definitions: [] })).toBe(1);
    expect(await db.rows("select type, answer from answers")).toEqual([{ type: "choice", answer: null }]);
    await write(db, call([[TEAM, [0.1, 0.8, 0.1]]]));
    expect(await db.column("select answer from answers")).toEqual(["shipping", "shipping"]);
  });

  test("a wrong clock gets its own week", async () => {
    const times = [0, Date.UTC(2031, 0, 5, 23, 59, 59, 999), Date.UTC(2031, 0, 6), Date.UTC(2999, 0, 1)];
    await write(db, ...times.map((at) => call([[FRAUD, [1]]], { at })));
    expect((await db.column("select ts from decisions order by ts")).map(Date.parse)).toEqual(times);
  });

  test.each([
    ["a count that is no number", { question_count: "x" }],
    ["no project", { project: undefined }],
    ["probabilities that are no numbers", { decisions: [[0, FRAUD.id, "fraud", "noul", ["x"], 0, 1]] }],
  ])("a record with %s is refused as bad data, and nothing of its batch stays", async (_, fields) => {
    const refused = write(db, call([[FRAUD, [1]]]), call([[FRAUD, [1]]], fields));
    await expect(refused).rejects.toMatchObject({ code: expect.stringMatching(/^2[23]/) });
    expect(await db.dump()).toBe("");
  });

  test("positions past 255 and options past the histogram's last bin", async () => {
    const wide = choice("wide", [...Array(1200).keys()]);
    const certain = (index) => Array.from({ length: 1200 }, (_, option) => Number(option === index));
    const many = Array.from({ length: 900 }, (_, index) => [noul(`q${index}`), [0.5]]);
    const made = call([...many, [wide, certain(999)], [wide, certain(1100)]]);
    await write(db, made);
    expect(await db.column(`select answer from answers where decision_id = '${made.id(901)}'`)).toEqual(["1100"]);
    expect((await db.statistic("answer_mix", { question: "wide" })).map((row) => row.answer)).toEqual(["999", null]);
  });

  test("each new model is one change, whatever the order of arrival and however the alias flips", async () => {
    const start = Date.now() - DAY;
    const served = (model, minute, fields?) =>
      call([[FRAUD, [1]]], { model_served: model, at: start + minute * 60_000, ...fields });
    await write(db, served("b", 5), served("a", 6), served("c", 8));
    await write(db, served("a", 0), served("b", 9), served("a", 10), served("z", 1, { project: "bank" }));
    expect(await readModelChanges(db)).toMatchObject([
      { ts: new Date(start + 480_000), model_requested: "jev-latest", previous_model: "b", model_served: "c" },
      { ts: new Date(start + 300_000), project: "shop", upstream: "typesafe", previous_model: "a", model_served: "b" },
    ]);
  });

  test("a change is keyed on the name as sent, and a token count is no sighting", async () => {
    const unnamed = (model, at) => call([], { model_alias: "", model_requested: model, model_served: model, at });
    const chat = { format: "chat", model_requested: "big" };
    await write(db, unnamed("a", Date.now() - 5), unnamed("b", Date.now()));
    await write(
      db,
      call([], { ...chat, model_served: "big-1", input_tokens: 9 }),
      call([], { ...chat, model_served: "big" }),
    );
    expect(await db.rows("select model_requested, model_served from model_changes")).toEqual([
      { model_requested: "", model_served: "b" },
    ]);
  });

  test("upkeep does what is due, once", async () => {
    await clearOfMidnight();
    await write(db, traffic(4, 1000));
    expect([await runUpkeep(db, {}), await runUpkeep(db, {})]).toEqual([true, false]);
    expect(await db.column("select ensure_week(now() + interval '7 days')")).toEqual([false]);
    expect(await db.count("pg_stats where tablename = 'decision_rows' and attname = 'ts'")).toBe(1);
  });

  test("upkeep gives a new week its statistics, without waiting for autovacuum", async () => {
    await write(db, traffic(4, 1000));
    await runUpkeep(db, {});
    await write(db, traffic(5, 1000, { end: Date.UTC(2020, 0, 8), span: DAY }));
    const described = () => db.count("pg_stats where tablename ~ '_rows_2019' and attname ~ '^(decision|request)_id'");
    await runUpkeep(db, {});
    expect(await described()).toBe(2);
  });

  test("the planner expects few calls with one reference, though it may keep none to judge by", async () => {
    await write(db, traffic(4, 1000));
    await db.run("analyze request_rows");
    const plan = await db.run("explain select from requests where external_ref = 'item-4-7' and ts > '2025-01-01'");
    const estimates = plan.flatMap(
      (row) => /Scan .*on request_rows.* rows=(\d+)/.exec(Object.values(row)[0])?.[1] ?? [],
    );
    expect(new Set(estimates)).toEqual(new Set(["1"]));
  });

  test("every relation, function and public column has a comment", async () => {
    const ours = "'decilog'::regnamespace";
    expect(
      await db.column(`
        select relname::text from pg_class
        where relnamespace = ${ours} and relkind in ('r', 'p', 'v') and obj_description(oid) is null
        union all select proname from pg_proc where pronamespace = ${ours} and obj_description(oid) is null
        union all select attname from pg_attribute where attnum > 0 and col_description(attrelid, attnum) is null
          and attrelid = any ('{decisions,requests,questions,outcomes,answers,model_changes,failures,served_models}'::regclass[])`),
    ).toEqual([]);
  });
});
