import { expect, test } from "vitest";
import { nextReview } from "../../src/analysis/samples/review.js";
import { readGateAlarms } from "../../src/analysis/thresholds/alarm.js";
import { gateBreachedGauge } from "../../src/gate/breached-gauge.js";
import { call, DAY, FRAUD, seeded, TEAM, write } from "../sql/calls.js";
import { useDatabase } from "../sql/databases.js";
import { balanced, CONFIG, record, shuffled } from "./world.js";

const db = useDatabase();
const start = Date.now() - 9 * DAY;

/** A day on which the gate audited everything at or above its threshold. */
function audited(day, curve, threshold, options = {}) {
  const fields = ({ noul }) =>
    Math.max(noul, 1 - noul) >= threshold ? { audits: [[0, threshold, threshold, "fraud"]] } : {};
  return record(db, balanced(curve), { seed: day, at: start + day * DAY, fields, ...options });
}

const configWith = (gate) => ({
  projects: new Map([["shop", { name: "shop", gates: new Map([["fraud", { model: "jev-1.14.0", ...gate }]]) }]]),
});

test("an audit is stored once, with the thresholds that its gate had", async () => {
  const answers = [
    [TEAM, [0.9, 0.1, 0]],
    [FRAUD, [0.01]],
  ];
  const made = call(answers, { audits: [[1, 0.97, null, "fraud"]] });
  await write(db, made, call(answers));
  await write(db, made);
  expect(await db.rows("select * from draws")).toMatchObject([
    { decision_id: made.id(1), is_audit: true, scope: "fraud", own_threshold: 0.97, all_threshold: null },
  ]);
});

test("audits prove the gate's threshold, and vouch for nothing below it, even when sent as random", async () => {
  const world = await audited(
    1,
    [
      [0.99, 400, 0],
      [0.9, 400, 200],
    ],
    0.97,
  );
  await world.label(
    world.decisions.filter(({ probability }) => probability > 0.97),
    { source: "random" },
  );
  expect(await world.best(0.02)).toMatchObject({ verdict: "found", threshold: 0.99 });
  expect(await world.figure("question_quality")).toMatchObject([{ random_labels: 400, accuracy: null }]);
  expect((await world.figure("thresholds")).find(({ threshold }) => threshold === 0.9)).toMatchObject({ labelled: 0 });
});

test("audits that are only partly labelled take nothing from a sample, and add nothing that is not random", async () => {
  const curve = [
    [0.99, 1600, 2],
    [0.7, 400, 100],
  ];
  const random = seeded(1);
  const fields = ({ noul }) => (noul === 0.99 && random() < 0.5 ? { audits: [[0, 0.9, 0.9, "fraud"]] } : {});
  const world = await record(db, balanced(curve), { fields });
  const audits = (await db.column("select decision_id from draws order by place")).map((id) => world.byId.get(id));
  await world.label(
    audits.filter((_, index) => index % 3 > 0),
    { source: "random" },
  );
  expect(await world.figure("question_quality")).toMatchObject([{ accuracy: null }]);

  const others = world.decisions.filter((one) => !audits.includes(one));
  await world.label(shuffled(others, random).slice(0, 400), { source: "random" });
  expect(await world.figure("question_quality")).toMatchObject([{ gaps: 0, accuracy: expect.any(Number) }]);
  expect(await world.best(0.03)).toMatchObject({ verdict: "found", threshold: 0.99 });
});

test("complaints about audits that nobody labels raise no alarm, though errors among those that are labelled do", async () => {
  const isBreached = async () =>
    (await readGateAlarms(db, configWith({ threshold: 0.9, max_error: 0.02 })))[0].breached;
  const good = await audited(1, [[0.99, 2000, 20]], 0.9);
  const [wrong, right] = [true, false].map((is) => good.decisions.filter((one) => one.wrong === is));
  await good.label(wrong);
  await good.label(shuffled(right, seeded(1)).slice(0, 50), { source: "desk" });
  expect(await isBreached()).toBe(false);

  const bad = await audited(2, [[0.99, 200, 200]], 0.9);
  await bad.label(bad.decisions.slice(0, 10), { source: "chat" });
  expect(await isBreached()).toBe(true);
});

test("waiting audits come first, the newest before the others, but never crowd out a sample", async () => {
  const world = await audited(
    1,
    [
      [0.99, 30, 0],
      [0.6, 3000, 0],
    ],
    0.97,
    { at: Date.UTC(2026, 2, 4) },
  );
  const audits = (drawn) => drawn.filter(({ probability }) => probability > 0.97).length;
  expect(audits(await world.draw(20))).toBeLessThan(13);
  expect(audits((await world.draw(40)).slice(0, 30))).toBe(30);
  const { item } = await nextReview(db, CONFIG, { question: "fraud" }, "ann");
  expect(item.decision_id).toBe(world.decisions.findLast(({ probability }) => probability === 0.99).id);
});

test("the alarm sounds on bad audits after good ones, not on complaints or another model, and clears", async () => {
  const gate = { threshold: 0.9, max_error: 0.02 };
  const alarm = async (changes = {}) => (await readGateAlarms(db, configWith({ ...gate, ...changes })))[0];
  const labelAudits = (world) => world.label(world.decisions.filter(({ probability }) => probability >= 0.9));
  expect(await alarm()).toMatchObject({ breached: false, labelled: 0 });

  await labelAudits(
    await audited(
      1,
      [
        [0.99, 1000, 10],
        [0.6, 10, 0],
      ],
      0.9,
    ),
  );
  const unaudited = await audited(2, [[0.99, 100, 50]], 1);
  await unaudited.label(unaudited.decisions.filter(({ wrong }) => wrong));
  await labelAudits(await audited(3, [[0.99, 100, 50]], 0.9, { model_served: "next" }));
  expect(await alarm()).toMatchObject({ breached: false, labelled: 1000, errors: 10 });

  const bad = await audited(
    4,
    [
      [0.99, 100, 0],
      [0.9, 100, 30],
    ],
    0.9,
  );
  await bad.label(bad.decisions.slice(10));
  const raised = await alarm();
  expect(raised.breached).toBe(true);
  expect(raised.errors / raised.labelled).toBeGreaterThan(0.06);
  expect(await gateBreachedGauge(() => configWith(gate)).read(db)).toEqual([
    [{ project: "shop", question: "fraud" }, 1],
  ]);
  expect(await alarm({ threshold: 0.99 })).toMatchObject({ breached: false });
  expect(await alarm({ question_id: `q_${"0".repeat(32)}` })).toMatchObject({ breached: false, labelled: 0 });
  expect(await alarm({ threshold: { true: 0.9, false: 0.9 }, max_error: { true: 0.5, false: 0.02 } })).toMatchObject({
    breached: true,
    answer: "false",
  });
  expect(await alarm({ max_error: undefined })).toBeUndefined();

  await labelAudits(await audited(5, [[0.99, 500, 0]], 0.9));
  expect(await alarm()).toMatchObject({ breached: false });
});

test("draws move to another database in their order, and go with their decisions", async () => {
  const world = await record(db, balanced([[0.99, 100, 0]]));
  const drawn = await world.draw(20);
  const [rows] = await db.column("select json_agg(d order by place) from draws d");
  await db.run("delete from draws");
  for (const _ of [1, 2]) await db.run(`select import_draws('${JSON.stringify(rows)}')`);
  expect(await world.draw(20)).toEqual(drawn);
  await db.run(`select erase_draws('{${drawn[0].id}}')`);
  expect(await db.count("draws")).toBe(rows.length - 1);
  await db.run("select expire_draws(now())");
  expect(await db.count("draws")).toBe(0);
});
