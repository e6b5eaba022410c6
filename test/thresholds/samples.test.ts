import { describe, expect, test } from "vitest";
import { linkTo } from "../../src/analysis/samples/link.js";
import { labelReview, nextReview, skipReview, undoReview } from "../../src/analysis/samples/review.js";
import { call, choice, FRAUD, noul, score, write } from "../sql/calls.js";
import { onBothDatabases, useDatabase } from "../sql/databases.js";
import { balanced, CONFIG, labelFor, record } from "./world.js";

const MODEL = balanced([
  [1, 1000, 2],
  [0.9, 500, 50],
  [0.6, 500, 200],
]);
const ids = (decisions) => decisions.map(({ id }) => id);
const shareOf = (decisions, meets) => decisions.filter(meets).length / decisions.length;

onBothDatabases((db) => {
  test("a draw is spread over all decisions, and repeats those that still lack a label first", async () => {
    const world = await record(db, MODEL);
    const first = await world.draw(300);
    expect(new Set(ids(first)).size).toBe(300);
    expect(shareOf(first, ({ probability }) => probability === 1)).toBeCloseTo(0.5, 0.8);
    expect(shareOf(first, (one) => world.decisions.indexOf(one) < 1000)).toBeCloseTo(0.5, 0.8);

    await world.label(first.slice(0, 280));
    const second = await world.draw(30);
    expect(second.slice(0, 20)).toEqual(first.slice(280));
    expect(new Set(ids([...first, ...second])).size).toBe(310);
    expect(await world.figure("question_quality")).toMatchObject([{ random_labels: 280, gaps: 0 }]);
  });

  test("review: a lease, a label, can't tell and undo", async () => {
    const world = await record(db, MODEL.slice(0, 50));
    const next = (reviewer) => nextReview(db, CONFIG, { question: "fraud", max_error: 0.05 }, reviewer);
    const [ann, bob] = (await Promise.all([next("ann"), next("bob")])).map(({ item }) => item);
    const { ref, answer } = world.byId.get(ann.decision_id);
    expect(ann).toEqual({
      decision_id: expect.not.stringMatching(bob.decision_id),
      ts: expect.stringMatching(/^2026-03-04T/),
      project: "shop",
      question_name: "fraud",
      question_id: FRAUD.id,
      external_ref: ref,
      link: `https://desk.example/t/${ref}`,
    });
    expect((await next("ann")).item).toEqual(ann);

    for (const correct of [true, false]) {
      expect(await labelReview(db, { ...ann, label_index: answer === correct ? 0 : 1 })).toBe(true);
      expect(await db.column("select correct from answers where outcome is not null")).toEqual([correct]);
    }
    expect(await skipReview(db, bob)).toBe(true);
    const third = await next("ann");
    expect([ann.decision_id, bob.decision_id]).not.toContain(third.item.decision_id);
    expect(third.progress).toMatchObject({ labelled: 1, skipped: 1, recommendation: { verdict: "needs_labels" } });
    expect(await world.figure("question_quality")).toMatchObject([{ random_labels: 1, gaps: 1 }]);

    await undoReview(db, ann, "ann");
    await undoReview(db, bob, "bob");
    expect([(await next("ann")).item, (await next("bob")).item]).toEqual([ann, bob]);
    expect([await db.count("outcomes"), await db.count("labels")]).toEqual([0, 0]);

    await db.run("update draws set leased_until = now() - interval '1 second'");
    expect([ann, bob]).toContainEqual((await next("cy")).item);
  });
});

describe("draws", () => {
  const db = useDatabase();

  test("with a limit, labels go where it would automate, and stop once none helps", async () => {
    const world = await record(db, MODEL);
    const first = await world.draw(150, { max_error: 0.03 });
    expect(shareOf(first, ({ probability }) => probability === 1)).toBeGreaterThan(0.85);
    await world.label(first);
    await labelFor(world, 0.03, 1800, 300);
    expect(await world.best(0.03)).toMatchObject({ verdict: "found", threshold: 0.999, automated_share: 0.5 });
    expect(await world.draw(100, { max_error: 0.03 })).toEqual([]);
    expect(await db.count("labels")).toBeLessThan(1700);
  });

  test("only answers that reached the app are drawn, and a small question runs out", async () => {
    const made = [call([[FRAUD, [0.9]]]), call([[FRAUD, null]]), call([[FRAUD, [0.9]]], { delivered: false })];
    await write(db, made);
    const world = await record(db, []);
    expect(ids(await world.draw(10))).toEqual([made[0].id()]);
  });

  test("a decision that already has a label is counted and not asked for again", async () => {
    const world = await record(db, MODEL);
    await world.label(world.decisions.filter(({ probability }) => probability > 0.6));
    const drawn = await world.draw(50);
    expect(drawn.map(({ probability }) => probability)).toEqual(Array(50).fill(0.6));
    await world.label(drawn);
    const [{ random_labels, accuracy }] = await world.figure("question_quality");
    expect(random_labels).toBeGreaterThan(140);
    expect(accuracy).toBeCloseTo(1 - world.truthAt(0).error, 0.8);
  });

  test("labels that came by themselves keep their place in the order as traffic grows", async () => {
    const world = await record(db, MODEL);
    await world.label(world.decisions.filter(({ probability }) => probability === 1));
    await world.draw(20);
    const counted = () =>
      db.column("select decision_id from random_labels('fraud', null, null, null, null) order by 1");
    const before = await counted();
    await record(db, MODEL.slice(0, 100), { seed: 2, at: Date.UTC(2026, 2, 6) });
    await world.draw(21);
    expect(before.length).toBeGreaterThan(40);
    expect(await counted()).toEqual(expect.arrayContaining(before));
  });

  test("the model that answered last is drawn from, and an old one's labels do not vouch for it", async () => {
    const old = await record(db, MODEL);
    await labelFor(old, 0.05, 200, 200);
    const next = await record(db, MODEL, { seed: 2, at: Date.UTC(2026, 2, 5), model_served: "next" });
    await next.label(next.decisions.filter(({ probability }) => probability === 1));
    expect(await old.best(0.05, { model: "jev-1.14.0" })).toMatchObject({ verdict: "found" });
    expect(await old.best(0.05, { model: "next" })).toMatchObject({ verdict: "needs_sample", threshold: null });
    expect((await next.draw(20)).every(({ ref }) => ref)).toBe(true);
    expect((await old.draw(20, { model: "jev-1.14.0" })).every(({ ref }) => ref)).toBe(true);
  });

  test("later draws reach newer decisions, and an old sample lapses once the traffic has grown tenfold", async () => {
    const pilot = await record(db, MODEL.slice(0, 200));
    await pilot.label(await pilot.draw(150));
    const at = Date.UTC(2026, 2, 6);
    await record(db, MODEL.slice(0, 1000), { seed: 2, at });
    expect(await pilot.figure("question_quality")).toMatchObject([{ random_labels: 150 }]);
    expect(shareOf(await pilot.draw(40), ({ ref }) => ref)).toBeLessThan(0.25);
    await record(db, MODEL.slice(0, 1000), { seed: 3, at });
    expect(await pilot.best(0.05)).toMatchObject({ verdict: "needs_sample" });
  });

  test("a draw from a period stays inside it", async () => {
    await record(db, MODEL.slice(0, 500));
    const recent = await record(db, MODEL.slice(0, 100), { seed: 2, at: Date.UTC(2026, 2, 6) });
    const since = "2026-03-05T00:00:00Z";
    const drawn = await recent.draw(40, { since });
    expect(drawn.filter(({ ref }) => ref)).toHaveLength(40);
    await recent.label(drawn);
    expect(await recent.figure("question_quality", { since })).toMatchObject([{ decisions: 100, random_labels: 40 }]);
  });

  test("a family's sample speaks for each member, but not a member's for the family", async () => {
    const members = [0, 1].map((number) => noul(`item_${number}`, `Is item ${number} relevant?`));
    const one = await record(db, MODEL.slice(0, 100), { question: members[0] });
    const other = await record(db, MODEL.slice(0, 100), { question: members[1], seed: 2 });
    const randomLabels = async (question) => (await one.figure("question_quality", { question }))[0].random_labels;
    await one.label(await one.draw(30));
    expect([await randomLabels("item_0"), await randomLabels("item_*")]).toEqual([30, 0]);

    const drawn = await other.draw(40, { question: "item_*" });
    await one.label(drawn.map(({ id }) => one.byId.get(id) ?? other.byId.get(id)));
    expect(await randomLabels("item_*")).toBeGreaterThanOrEqual(40);
    expect(await randomLabels("item_1")).toBe(drawn.filter(({ ref }) => ref).length);
  });

  test.each([
    [choice("team", ["billing", 1, "1"]), [0.8, 0.1, 0.1], 2, 3],
    [score("urgency", 3), [0.8, 0.1, 0.1], 1, -1],
  ])(
    "review labels a $type by position, and refuses one that it lacks",
    async (question, probabilities, label_index, absent) => {
      await write(db, call([[question, probabilities]]));
      const { item } = await nextReview(db, CONFIG, { question: question.name }, "ann");
      await expect(labelReview(db, { ...item, label_index: absent })).rejects.toThrow("no answer at position");
      expect(await labelReview(db, { ...item, projects: ["bank"], label_index })).toBe(false);
      await labelReview(db, { ...item, label_index });
      expect(await db.column("select outcome_index from answers")).toEqual([label_index]);
      expect((await nextReview(db, CONFIG, { question: question.name }, "ann")).item).toBeUndefined();
    },
  );

  test("review takes no label for a decision that was not drawn", async () => {
    const made = call([[FRAUD, [0.9]]]);
    await write(db, made);
    expect(await labelReview(db, { decision_id: made.id(), label_index: 0 })).toBe(false);
    expect(await skipReview(db, { decision_id: made.id() })).toBe(false);
  });
});

test("a link holds the reference as text", () => {
  expect(linkTo("https://desk.example/t/{external_ref}?r={external_ref}", "a/b?$&#é")).toBe(
    "https://desk.example/t/a%2Fb%3F%24%26%23%C3%A9?r=a%2Fb%3F%24%26%23%C3%A9",
  );
  expect([linkTo(undefined, "a"), linkTo("https://desk.example/{external_ref}", null)]).toEqual([null, null]);
});
