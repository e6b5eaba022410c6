import { expect, test } from "vitest";
import { storeOutcomes } from "../../src/analysis/outcomes/store-outcomes.js";
import { call, choice, FRAUD, noul, TEAM, URGENCY, write } from "./calls.js";
import { onBothDatabases } from "./databases.js";

const three = [
  [FRAUD, [0.9]],
  [TEAM, [0.2, 0.7, 0.1]],
  [URGENCY, [0.4, 0.4, 0.1, 0.1]],
];
const start = Date.now() - 60_000;
const fraud = (second, fields?) => call([[FRAUD, [0.9]]], { at: start + second * 1000, external_ref: "r", ...fields });
const byReference = (label, fields?) => ({ external_ref: "r", question: "fraud", label, ...fields });

onBothDatabases((db) => {
  const send = (...outcomes) => storeOutcomes(db, "shop", outcomes);
  const labels = () => db.column("select outcome from answers order by decision_id");

  test.each(["before", "after"])("a label of each type, sent %s its decision", async (order) => {
    const made = call(three, { external_ref: "r" });
    if (order === "after") await write(db, made);
    const reply = await send(
      { decision_id: made.id(0).toUpperCase(), label: true },
      { external_ref: "r", question: "team", label: "billing" },
      { external_ref: "r", question: URGENCY.id, label: 0 },
    );
    expect(reply).toEqual({ stored: 3, duplicates: 0, rejected: [] });
    await write(db, made);
    expect(await db.rows("select answer, outcome, correct from answers order by decision_id")).toEqual([
      { answer: "true", outcome: "true", correct: true },
      { answer: "shipping", outcome: "billing", correct: false },
      { answer: "0", outcome: "0", correct: true },
    ]);
  });

  test("options are compared by index, and in NFC", async () => {
    const made = call([
      [choice("twins", [true, "true"]), [0.9, 0.1]],
      [choice("drink", ["thé", "café"]), [0.1, 0.9]],
      [FRAUD, null],
    ]);
    await write(db, made);
    await send(...["true", "cafe\u0301", false].map((label, position) => ({ decision_id: made.id(position), label })));
    expect(await db.rows("select outcome, correct from answers order by decision_id")).toEqual([
      { outcome: "true", correct: false },
      { outcome: "café", correct: true },
      { outcome: "false", correct: null },
    ]);
  });

  test("a reference labels the latest delivered decision of each wording and served model", async () => {
    const reworded = call([[noul("fraud", "Is it a scam?"), [0.9]]], { at: start + 3000, external_ref: "r" });
    await write(db, fraud(0), fraud(1), fraud(2, { model_served: "other" }), reworded, fraud(4, { delivered: false }));
    await send(byReference(false, { observed_at: new Date(start + 30_000).toISOString() }));
    expect(await labels()).toEqual([null, "false", "false", "false"]);
    await write(db, fraud(5), fraud(-1));
    expect(await labels()).toEqual([null, null, null, "false", "false", "false"]);
    await write(db, fraud(31));
    expect(await labels()).toEqual([null, null, null, "false", "false", "false", null]);
  });

  test("an id beats a reference, then the latest observed_at wins, then the later arrival", async () => {
    const made = fraud(0);
    const byId = (label, day, source?) => ({
      decision_id: made.id(),
      label,
      observed_at: `2020-01-0${day}T00:00:00Z`,
      source,
    });
    await write(db, made);
    const steps = [
      [[byReference(true)], "true"],
      [[byId(false, 2)], "false"],
      [[byReference(true, { source: "again" })], "false"],
      [[byId(true, 1)], "false"],
      [[byId(true, 2)], "true"],
      [[byId(true, 3), byId(false, 3)], "false"],
    ];
    for (const [outcomes, expected] of steps) {
      await send(...outcomes);
      expect(await labels()).toEqual([expected]);
    }
  });

  test("an outcome reaches only its own project", async () => {
    const made = fraud(0, { project: "bank" });
    await write(db, made);
    expect(await send({ decision_id: made.id(), label: "would not fit" }, byReference(true))).toMatchObject({
      stored: 2,
    });
    expect(await labels()).toEqual([null]);
  });

  test("the same outcome is a duplicate, and its id with other content is rejected", async () => {
    const named = byReference(true, { outcome_id: "o1" });
    expect(await send(byReference(true), named, named)).toEqual({ stored: 2, duplicates: 1, rejected: [] });
    expect(
      await send({ label: true, source: null, question: "fraud", external_ref: "r" }, { ...named, label: false }),
    ).toEqual({
      stored: 0,
      duplicates: 1,
      rejected: [{ index: 1, message: expect.stringContaining("other content") }],
    });
    expect(await storeOutcomes(db, "bank", [{ ...named, label: false }])).toMatchObject({ stored: 1 });
  });

  test("within a batch, an outcome_id belongs to the first outcome that fits", async () => {
    await write(db, fraud(0));
    const sent = ["misfit", true, false, true, "misfit"].map((label) => byReference(label, { outcome_id: "o1" }));
    const { rejected, ...counts } = await send(...sent);
    expect(counts).toEqual({ stored: 1, duplicates: 1 });
    expect(rejected.map(({ index, message }) => [index, message.includes("other content")])).toEqual([
      [0, false],
      [2, true],
      [4, true],
    ]);
  });

  test("a label that cannot fit is rejected, or left unused if it came early", async () => {
    const [stored, late] = [call(three), call(three)];
    const misfits = (made) =>
      [
        [0, "true"],
        [1, "sales"],
        [2, 4],
        [2, 1.5],
        [2, -1],
        [2, "1"],
        [2, 1e300],
      ].map(([position, label]) => ({ decision_id: made.id(position), label }));
    await write(db, stored);
    const { rejected } = await send(...misfits(stored));
    expect(rejected.map(({ message }) => message)).toEqual([
      expect.stringContaining("true or false"),
      expect.stringContaining('"billing", "shipping", "other"'),
      ...Array(5).fill(expect.stringContaining("from 0 to 3")),
    ]);
    expect(await send(...misfits(late))).toMatchObject({ stored: 7 });
    await write(db, late);
    expect(await labels()).toEqual(Array(6).fill(null));
  });

  test("each malformed outcome is named with its cause, and its neighbours are stored", async () => {
    const cases = [
      [null, "must be an object"],
      [{ label: true }, "needs a decision_id"],
      [{ external_ref: "r", label: true }, "with a question"],
      [byReference(undefined), "label must be"],
      [byReference({}), "label must be"],
      [{ decision_id: "42", label: true }, "decision_id must be"],
      [{ decision_id: fraud(0).record.request_id, label: true }, "request id"],
      [byReference(true, { observed_at: "2026-02-30T00:00:00Z" }), "observed_at must be"],
      [byReference(true, { observed_at: "2026-02-03T00:00:00" }), "with a zone"],
      [byReference(true, { observed_at: "0000-01-01T00:00:00Z" }), "observed_at must be"],
      [byReference(true, { observed_at: "2026-01-01T00:00:00+23:00" }), "observed_at must be"],
      [byReference(true, { outcome_id: "x".repeat(257) }), "outcome_id must hold"],
      [byReference(true, { schema: "outcome/2" }), "schema must be"],
    ];
    expect(await send(byReference("a\0\ud800", { source: "\0" }), ...cases.map(([outcome]) => outcome))).toEqual({
      stored: 1,
      duplicates: 0,
      rejected: cases.map(([, cause], index) => ({ index: index + 1, message: expect.stringContaining(cause) })),
    });
  });
});
