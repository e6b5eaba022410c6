import { expect, test } from "vitest";
import { storeOutcomes } from "../../src/analysis/outcomes/store-outcomes.js";
import { erase } from "../../src/store/erasure/erase.js";
import { call, choice, DAY, HOUR, noul, score, write } from "../sql/calls.js";
import { useDatabase } from "../sql/databases.js";

const db = useDatabase();
const now = Date.now();
const upTo = (count) => [...Array(count).keys()];
/** A text that differs from every other by more than a number. */
const word = (number) => String(number).replace(/\d/g, (digit) => "abcdefghij"[digit]);
const ask = (questions, fields?) =>
  call(
    questions.map((question) => [question, question.type === "noul" ? [0.9] : [0.8, 0.2]]),
    { at: now - 2 * HOUR, ...fields },
  );
const sections = async (question?, scope?) =>
  (await db.statistic("question_totals", { question, ...scope }))
    .map(({ question_name, question_id, decisions }) => `${question_name} ${question_id[0]} ${decisions}`)
    .sort();

async function expectPoolsRight() {
  const figures = (from) =>
    db.rows(`select pool_id, ts, sum(decisions) as decisions, sum(delivered) as delivered, sum(refusals) as refusals,
      sum(probabilities)::text as probabilities, sum(answers)::text as answers from ${from} group by 1, 2 order by 1, 2`);
  expect(await figures("pool_hours")).toEqual(
    await figures("decision_hours join series using (series_id) where pool_id is not null"),
  );
  expect(await db.count("pools p where not exists (select from series where pool_id = p.pool_id)")).toBe(0);
}

test("two names with one wording are two questions, and unnamed wordings are one each", async () => {
  const [title, body] = [noul("title_toxic", "Is it toxic?"), noul("body_toxic", "Is it toxic?")];
  await write(db, ask([title, body]), ask([body]), ask(upTo(30).map((index) => noul(null, word(index)))));
  expect(await sections("body_toxic")).toEqual(["body_toxic q 2"]);
  expect(await sections(body.id)).toEqual(["body_toxic q 2", "title_toxic q 1"]);
  expect(await db.statistic("question_list", { max_rows: 1 })).toMatchObject([
    { question: "body_toxic", wording: "Is it toxic?", decisions: 2, all_questions: 32, all_decisions: 33 },
  ]);
});

test("the 21st wording of a week makes a question dynamic, but its models and types stay apart", async () => {
  const rerank = (index, fields?) =>
    ask([choice("rerank", [word(index), "none"])], { at: now - index * 8 * HOUR, ...fields });
  for (const index of upTo(20)) await write(db, rerank(index));
  expect(await sections("rerank")).toHaveLength(20);
  await write(db, rerank(20));
  expect(await sections("rerank")).toEqual(["rerank p 21"]);
  await write(db, rerank(21, { model_served: "next" }), ask([noul("rerank")]), rerank(0, { project: "bank" }));
  expect(await sections("rerank")).toEqual(["rerank p 1", "rerank p 1", "rerank p 21", "rerank q 1"]);
  expect(await sections(rerank(3).questions[0].id)).toEqual(["rerank q 1"]);
  expect(await sections("rerank", { since: new Date(now - 20 * HOUR), until: new Date(now - 3 * HOUR) })).toEqual([
    "rerank p 2",
  ]);
  await expectPoolsRight();
});

test("each dynamic question's new wordings go to its own pool, in its own project", async () => {
  const asked = (index) => ["item_0", "item_1", "pick"].map((name, place) => noul(name, word(10 * index + place)));
  for (const project of ["shop", "bank"])
    await write(
      db,
      upTo(25).map((index) => ask(asked(index), { project })),
    );
  await write(db, ask(asked(25)));
  expect(await sections(undefined, { projects: ["shop"] })).toEqual(["item_* p 52", "pick p 26"]);
  expect(await sections(undefined, { projects: ["bank"] })).toEqual(["item_* p 50", "pick p 25"]);
  await expectPoolsRight();
});

test.each([1, 1000])("a question that has kept its wording for a week is plain again (%i a batch)", async (size) => {
  const send = async (calls) => {
    for (let first = 0; first < calls.length; first += size) await write(db, calls.slice(first, first + size));
  };
  const asked = (text, daysAgo) =>
    ask([noul("urgent", text), noul("item_0", `${text} 0`), noul("item_1", `${text} 1`)], { at: now - daysAgo * DAY });
  await send([...upTo(25).map((index) => asked(word(index), 30)), ...[29, 26, 23].map((day) => asked("Fixed", day))]);
  expect(await sections()).toEqual(["item_* p 56", "urgent p 28"]);

  await send([asked("Fixed", 21), asked("Reworded", 20)]);
  expect(await sections("urgent")).toEqual(size === 1 ? ["urgent p 25", "urgent q 1", "urgent q 4"] : ["urgent p 30"]);
  await send([asked("Fixed", 12), asked("Reworded", 12), asked(word(3), 12)]);
  expect(await sections("urgent")).toEqual(["urgent p 24", "urgent q 2", "urgent q 2", "urgent q 5"]);
  expect(await sections("item_*")).toEqual(["item_* p 10", "item_* p 4", "item_* p 4", "item_* p 48"]);
  expect(await sections("item_1")).toEqual(["item_1 p 24", "item_1 q 2", "item_1 q 2", "item_1 q 5"]);
  await expectPoolsRight();

  await send(upTo(21).map((index) => asked(word(100 + index), 2)));
  expect(await sections()).toEqual(["item_* p 108", "urgent p 54"]);
  await expectPoolsRight();
});

test("a dynamic question stays so through a quiet month, and while it goes round many wordings", async () => {
  for (const day of [40, 30, 20, 10]) {
    const asked = (name, index) => ask([noul(name, word(index))], { at: now - day * DAY });
    await write(
      db,
      upTo(day === 40 ? 25 : 1).map((index) => asked("quiet", 100 * day + index)),
      upTo(25).map((index) => asked("round", index)),
    );
  }
  expect(await sections()).toEqual(["quiet p 28", "round p 100"]);
});

test("names that hold an id are one family, once call after call has brought new ones", async () => {
  const search = (index) =>
    ask([noul(`doc_${9000 + index}`, word(index)), noul("doc_1", "Is the index page relevant?")], {
      at: now - HOUR + index,
    });
  await write(db, upTo(100).map(search));
  expect(await sections()).toHaveLength(101);
  await write(db, search(100));
  await write(db, search(101));
  expect(await sections()).toEqual(["doc_* p 204"]);
  expect(await sections("doc_9003")).toEqual(["doc_9003 p 1"]);
  await expectPoolsRight();
});

test("many wordings over many weeks are versions, until old ones come back within one week", async () => {
  await write(
    db,
    upTo(40).map((index) => ask([noul("fraud", word(index))], { at: now - index * 9 * HOUR })),
  );
  expect(await sections("fraud")).toHaveLength(40);
  await write(
    db,
    upTo(3).map((index) => ask([noul("fraud", word(39 - index))])),
  );
  expect(await sections("fraud")).toEqual(["fraud p 43"]);
});

test("every statistic pools a dynamic question, and names an answer only where the wordings agree", async () => {
  const calls = upTo(30).map((index) =>
    call([[choice("pick", [word(index), "none"]), index < 10 ? [0.9, 0.1] : [0.2, 0.8]]], { latency_ms: index }),
  );
  await write(db, calls);
  await storeOutcomes(
    db,
    "shop",
    calls.map((made) => ({ decision_id: made.id(), label: "none" })),
  );
  const question = "pick";
  expect(await db.statistic("answer_mix", { question })).toMatchObject([
    { answer: null, decisions: 10 },
    { answer: "none", decisions: 20 },
  ]);
  expect(await db.statistic("probability_histogram", { question })).toHaveLength(20);
  expect(await db.statistic("question_latency", { question })).toMatchObject([{ latency_sample: 30, p50_ms: 14.5 }]);
  expect(await db.statistic("drift", { question })).toMatchObject([{ recent_decisions: 30, shifted: null }]);
  expect(await db.statistic("question_wordings", { question })).toMatchObject([{ dynamic: true, wordings: 30 }]);
  expect(await db.statistic("question_list")).toMatchObject([{ question, dynamic: true, wording: "Which pick?" }]);
  expect(await db.statistic("latest_decisions", { question })).toHaveLength(30);
  expect(
    await db.rows(`select count(distinct section) as sections, count(*) filter (where correct) as right
      from section_labels('pick', null, null, null, null)`),
  ).toEqual([{ sections: 1, right: 20 }]);
});

test("numbered names are a family if their wordings differ only by a number", async () => {
  const items = (verb, count) => upTo(count).map((index) => noul(`item_${index}`, `Is item ${index + 1} ${verb}?`));
  await write(db, ask(items("relevant", 1)), ask([noul("q1", "Is it spam?"), noul("q2", "Is it rude?")]));
  expect(await sections()).toEqual(["item_0 q 1", "q1 q 1", "q2 q 1"]);
  await write(db, ask(items("relevant", 40)));
  expect(await sections()).toEqual(["item_* p 41", "q1 q 1", "q2 q 1"]);
  expect(await sections("item_3")).toEqual(["item_3 q 1"]);
  expect(await sections("q*")).toEqual([]);

  await write(db, ask(items("useful", 5), { at: now }));
  expect(await db.statistic("question_wordings", { question: "item_*" })).toMatchObject([
    { members: 40, decisions: 41, dynamic: false, changes: null },
    { members: 5, decisions: 5, changes: "instructions changed" },
  ]);
  expect((await db.statistic("question_list"))[0]).toMatchObject({ question: "item_*", members: 40, wordings: 2 });
  await write(db, ask(items("useful", 3), { model_served: "next" }));
  expect(await sections("item_*")).toEqual(["item_* p 3", "item_* p 41", "item_* p 5"]);
  await expectPoolsRight();
});

test("a family's name keeps the numbers that do not vary", async () => {
  const paragraph = (doc, index) => noul(`v2_doc${doc}_para_${index}`, `Is paragraph ${index} of ${doc} relevant?`);
  await write(db, ask([paragraph(1, 1), paragraph(1, 2)]));
  expect(await sections()).toEqual(["v2_doc1_para_* p 2"]);
  await write(db, ask([paragraph(2, 1)]));
  expect(await sections()).toEqual(["v2_doc*_para_* p 3"]);
  expect(await sections("v2_doc1_para_*")).toEqual(["v2_doc1_para_* p 2"]);
});

test.each([1, 30])(
  "dynamic members are a family, a rare one too, but not a standing one (%i a batch)",
  async (size) => {
    const calls = upTo(30).map((index) =>
      ask([
        ...upTo(index === 7 ? 4 : 3).map((item) => noul(`q${item}`, word(10 * index + item))),
        noul("q9", "Is it spam?"),
      ]),
    );
    for (let first = 0; first < 30; first += size) await write(db, calls.slice(first, first + size));
    expect(await sections()).toEqual(["q* p 91", "q9 q 30"]);
    expect(await sections("q1")).toEqual(["q1 p 30"]);
    await expectPoolsRight();
  },
);

test("a survey of thirty standing questions is no family", async () => {
  const survey = upTo(30).map((index) => noul(`q${index}`, word(index)));
  await write(db, ask(survey));
  expect(await sections()).toHaveLength(30);
});

test("each version says what changed", async () => {
  const versions = [
    choice("team", ["billing", "other"]),
    choice("team", ["billing", "legal", "other"], "Who takes it?"),
    choice("team", ["other", "legal"], "Who takes it?"),
    score("team", 2),
  ];
  await write(
    db,
    versions.map((version, turn) => ask([version], { at: now - DAY + turn })),
  );
  expect((await db.statistic("question_wordings", { question: "team" })).map(({ changes }) => changes)).toEqual([
    null,
    'instructions changed; option "legal" added',
    'option "billing" removed; options reordered',
    "type changed from choice to score",
  ]);
});

test("a long option that is added keeps the end that tells it from its siblings", async () => {
  const [mice, pens] = ["Mice", "Pens"].map((last) => `${"Electronics > ".repeat(9)}${last}`);
  await write(db, ask([choice("kind", [mice, "a"])], { at: now - DAY }), ask([choice("kind", [pens, "a"])]));
  const [, { changes }] = await db.statistic("question_wordings", { question: "kind" });
  expect(changes).toMatch(/Mice" removed; .*Pens" added$/);
});

test("erasure takes decisions out of their pool, and the pool and its names go with the last", async () => {
  const items = (index) => upTo(2).map((item) => noul(`secret_${item}`, word(10 * index + item)));
  await write(
    db,
    upTo(30).map((index) => ask(items(index), { external_ref: index < 10 ? "a" : "b" })),
  );
  await erase(db, { externalRef: "a" });
  expect(await sections()).toEqual(["secret_* p 40"]);
  await expectPoolsRight();
  await erase(db, { externalRef: "b" });
  expect(await db.dump()).not.toContain("secret");
  expect(await db.count("pool_hours")).toBe(0);
});

test("writers that race to pool a question lose nothing", async () => {
  const batch = (writer) =>
    upTo(6).map((index) => ask(upTo(3).map((item) => noul(`item_${item}`, word(`${writer}${index}${item}`)))));
  await Promise.all(upTo(8).map((writer) => write(db, batch(writer))));
  expect(await sections()).toEqual(["item_* p 144"]);
  await expectPoolsRight();
});
