import { expect, test } from "vitest";
import { storeOutcomes } from "../../src/analysis/outcomes/store-outcomes.js";
import { withHiddenWording } from "../../src/record/hidden-wording.js";
import { erase } from "../../src/store/erasure/erase.js";
import { call, choice, FRAUD, noul, seeded, TEAM, URGENCY, write } from "../sql/calls.js";
import { useDatabase } from "../sql/databases.js";

const db = useDatabase();
const start = Date.now() - 3_600_000;
const upTo = (count) => [...Array(count).keys()];
const at = (second) => new Date(start + second * 1000).toISOString();
const message = (second, fields?, question = FRAUD) =>
  call([[question, [0.9]]], { at: start + second * 1000, external_ref: "r", ...fields });
const label = (label, second?, fields?) => ({
  external_ref: "r",
  question: "fraud",
  label,
  observed_at: second === undefined ? undefined : at(second),
  ...fields,
});
const send = (...outcomes) => storeOutcomes(db, "shop", outcomes);
const labels = () => db.column("select outcome from answers order by decision_id");
const state = (digit) => ({ state_hash: digit.repeat(64) });

test("a ticket's next message does not take its label", async () => {
  await write(db, message(0));
  await send(label(true, 5));
  await write(db, message(10));
  expect(await labels()).toEqual(["true", null]);
  await send(label(false, 10));
  expect(await labels()).toEqual(["true", "false"]);
});

test("the same label counts again for a ticket's next message, unless a file is loaded twice", async () => {
  await write(db, message(0));
  await send(label(true));
  // As if the label had come between the two messages.
  await db.run(`update outcomes set observed_at = '${at(5)}'; update labels set observed_at = '${at(5)}'`);
  await write(db, message(10));
  expect(await storeOutcomes(db, "shop", [label(true)], { repeatsSince: "infinity" })).toMatchObject({ duplicates: 1 });
  expect(await labels()).toEqual(["true", null]);
  expect(await send(label(true), label(true))).toMatchObject({ stored: 1, duplicates: 1 });
  expect(await labels()).toEqual(["true", "true"]);
});

test("a label that overtook its decision moves to it, and uncovers the label before", async () => {
  await write(db, message(0));
  await send(label(true, 5), label(false, 15));
  expect(await labels()).toEqual(["false"]);
  await write(db, message(10));
  expect(await labels()).toEqual(["true", "false"]);
});

test("a new model takes an old label only for the same state, and leaves the old model its own", async () => {
  await write(db, message(0, state("a")));
  await send(label(true, 5, { source: "random" }));
  await write(db, message(10, { ...state("a"), model_served: "replay" }));
  await write(db, message(20, { ...state("b"), model_served: "next" }));
  expect(await labels()).toEqual(["true", "true", null]);
  expect(await db.column("select is_random from labels order by decision_id")).toEqual([true, false]);
  await send(label(false, 25));
  expect(await labels()).toEqual(["true", "true", "false"]);
});

test("among the many calls of one customer, a label finds its question however far away", async () => {
  const other = noul("other");
  await write(
    db,
    upTo(700).map((second) => message(second, {}, [150, 450].includes(second) ? FRAUD : other)),
  );
  await send(label(true, 440));
  await send(label(false, 690));
  await send(label(false, -10, { question: FRAUD.id }), label(true, 300.5, { question: "other" }));
  expect(
    await db.column(`select extract(epoch from ts - '${at(0)}')::integer || outcome from answers
    where outcome is not null order by ts`),
  ).toEqual(["150true", "300true", "450false"]);
});

test("under a reference that many calls share, back-dated labels in any order find their own decisions", async () => {
  const random = seeded(1);
  const asksFraud = upTo(900).map(() => random() < 0.05);
  await write(
    db,
    asksFraud.map((asks, second) => message(second, {}, asks ? FRAUD : noul("other"))),
  );
  const seconds = [...upTo(24).map(() => Math.floor(random() * 900)), -5];
  for (let first = 0; first < seconds.length; first += 5)
    await send(...seconds.slice(first, first + 5).map((second) => label(true, second)));
  const own = (second) =>
    Math.max(asksFraud.slice(0, Math.max(second + 1, 0)).lastIndexOf(true), asksFraud.indexOf(true));
  const labelled = new Set(seconds.map(own));
  expect(await labels()).toEqual(upTo(900).map((second) => (labelled.has(second) ? "true" : null)));
});

test("an outcome observed before an erasure does not bring back what was erased", async () => {
  const [erased, kept] = [message(0), message(1, { external_ref: "s" })];
  await write(db, erased, kept);
  await erase(db, { externalRef: "r" });
  const late = [label(true, 5), { decision_id: erased.id(), label: true }, label(true, 5, { decision_id: kept.id() })];
  expect(await send(...late)).toEqual({ stored: 3, duplicates: 0, rejected: [] });
  expect(await db.rows("select decision_id, external_ref from outcomes")).toEqual([
    { decision_id: kept.id(), external_ref: null },
  ]);
});

test("a label that expires with its decision does not pass to the next", async () => {
  await write(db, message(-30 * 86_400), message(0));
  await send(label(true, -29 * 86_400));
  await db.run("select expire_weeks_before(now() - interval '14 days')");
  await write(db, message(10));
  await db.run("select relabel('{}', '{r}')");
  expect(await labels()).toEqual([null, null]);
});

test("the wordings of a dynamic question count as one", async () => {
  await write(
    db,
    upTo(60).map((second) => message(second, {}, noul("fraud", `Is ${second} a fraud?`))),
  );
  await send(label(true, 40.5));
  expect(await labels()).toEqual(upTo(60).map((second) => (second === 40 ? "true" : null)));
});

test("a member is found wherever it stands in the call, and a family labels every member", async () => {
  const items = (index) => upTo(3).map((item) => [noul(`item_${(item + index) % 3}`, `Is ${index} relevant?`), [0.9]]);
  await write(
    db,
    upTo(60).map((index) => call(items(index), { at: start + index, external_ref: `r${index}` })),
  );
  await send(...upTo(60).map((index) => ({ external_ref: `r${index}`, question: "item_1", label: true })));
  expect(await db.column("select question_name from answers where outcome is not null")).toEqual(
    Array(60).fill("item_1"),
  );
  await send({ external_ref: "r7", question: "item_*", label: false });
  expect(await db.count("answers where outcome = 'false' and external_ref = 'r7'")).toBe(3);
});

test.each([
  ["reference", true],
  ["reference", false],
  ["id", true],
  ["id", false],
])("true, false, true by %s ends as true (decision stored: %s)", async (way, isStored) => {
  const made = message(0);
  const say = (value) => (way === "id" ? { decision_id: made.id(), label: value } : label(value));
  if (isStored) await write(db, made);
  for (const value of [true, false, true]) expect(await send(say(value))).toMatchObject({ stored: 1 });
  expect(await send(say(true))).toMatchObject({ stored: 0, duplicates: 1 });
  expect(await storeOutcomes(db, "shop", [say(false)], { repeatsSince: "infinity" })).toMatchObject({ duplicates: 1 });
  expect(await send(say(false), say(false), say(true))).toMatchObject({ stored: 2, duplicates: 1 });
  await write(db, made);
  expect(await labels()).toEqual(["true"]);
});

test("a withdrawn outcome gives way to the one before", async () => {
  const made = message(0);
  await write(db, made);
  await send(label(true), { decision_id: made.id(), label: false, outcome_id: "slip" });
  await db.run("select withdraw_outcome('shop', 'slip')");
  expect(await labels()).toEqual(["true"]);
});

test("a decision's outcomes say which counts, and why each other does not", async () => {
  const [earlier, made, later] = [message(0), message(10), message(20)];
  const byId = (value, second) => ({ decision_id: made.id(), label: value, observed_at: at(second) });
  await send(byId("maybe", 14));
  await write(db, earlier, made, later);
  await send(label(true, 5), label(true, 25), label(true, 15), byId(false, 12), byId(true, 13));
  expect(await db.statistic("decision_outcomes", { decision_id: made.id() })).toMatchObject([
    { counts: true, label: true, by_reference: false, reason: null },
    { counts: false, reason: expect.stringContaining("by its id") },
    { label: "maybe", reason: expect.stringContaining("not one of") },
    { label: false, reason: expect.stringContaining("later observation") },
    { reason: expect.stringContaining("later decision"), other_decision_id: later.id() },
    { reason: expect.stringContaining("earlier decision"), other_decision_id: earlier.id() },
  ]);
});

test("where wording is hidden, a label is matched by its hash or its position, and its text is not stored", async () => {
  const owner = choice("owner", ["Ada Quill", "Bo Fenn"]);
  const { json } = withHiddenWording({ questionId: owner.id, json: JSON.stringify(JSON.parse(owner.line).definition) });
  const hidden = { ...owner, line: `{"question_id":"${owner.id}","definition":${json}}` };
  const calls = upTo(3).map((index) => call([[hidden, [0.9, 0.1]]], { at: start + index }));
  const say = (index, value) =>
    storeOutcomes(db, "shop", [{ decision_id: calls[index].id(), label: value }], { hidesWording: true });
  await say(0, "Bo Fenn");
  await write(db, calls);
  await say(1, "Ada Quill");
  await say(2, 1);
  expect(await say(2, "Cy")).toMatchObject({ rejected: [{ message: expect.stringContaining("position") }] });
  expect(await labels()).toEqual(["1", "0", "1"]);
  expect(await db.dump()).not.toMatch(/Quill|Fenn/);
});

test.each([1, 2, 3])(
  "however calls and outcomes interleave, the labels are those the rules give (seed %i)",
  async (seed) => {
    const random = seeded(seed);
    const pick = (count) => Math.floor(random() * count);
    const calls = upTo(60).map((index) =>
      call(
        [
          [TEAM, [0.2, 0.7, 0.1]],
          [URGENCY, [0.4, 0.4, 0.1, 0.1]],
        ],
        {
          at: start + 1000 * pick(100) + index,
          external_ref: `r${pick(6)}`,
          model_served: `m${pick(2)}`,
          project: pick(8) ? "shop" : "bank",
          delivered: pick(10) > 0,
        },
      ),
    );
    const outcomes = upTo(60).map((index) => ({
      ...(pick(5) ? { external_ref: `r${pick(6)}`, question: "urgency" } : { decision_id: calls[pick(60)].id(1) }),
      label: pick(4),
      observed_at: at(2 * pick(55) - 10),
      outcome_id: `o${index}`,
    }));
    for (let first = 0; first < 60; first += 3) {
      await write(db, calls.slice(first, first + 3));
      await send(...outcomes.slice(first, first + 3));
    }

    const delivered = calls.filter(({ record }) => record.delivered).sort((one, other) => one.at - other.at);
    const expected = delivered.map((made) => {
      const peers = delivered.filter(({ record }) =>
        ["project", "external_ref", "model_served"].every((field) => record[field] === made.record[field]),
      );
      const target = ({ observed_at }) => peers.findLast((peer) => peer.at <= Date.parse(observed_at)) ?? peers[0];
      const direct = outcomes.filter((outcome) => outcome.decision_id === made.id(1));
      const referred = outcomes.filter(
        (outcome) => outcome.external_ref === made.record.external_ref && target(outcome) === made,
      );
      const winner = (direct.length > 0 ? direct : referred)
        .sort((a, b) => a.observed_at.localeCompare(b.observed_at))
        .at(-1);
      return winner && made.record.project === "shop" ? String(winner.label) : null;
    });
    const stored = () => db.column("select outcome from answers where type = 'score' order by decision_id");
    expect(expected.filter(Boolean).length).toBeGreaterThan(15);
    expect(await stored()).toEqual(expected);
    await db.run("select relabel('{}', array(select external_ref from outcomes))");
    expect(await stored()).toEqual(expected);
  },
);
