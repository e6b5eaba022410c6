import { afterAll, beforeAll, expect, test } from "vitest";
import { storeOutcomes } from "../../src/analysis/outcomes/store-outcomes.js";
import { shortener } from "../../src/page/shorten.js";
import { call, choice, DAY, FRAUD, HOUR, URGENCY } from "../sql/calls.js";
import { openSite, times } from "./site.js";

const LIST = "Decisions, newest first";
const now = Date.now();
let site;
beforeAll(async () => {
  site = await openSite({ projects: { default: {}, other: {} } });
});
afterAll(() => site?.close());

test("a score shows its levels' names, likeliest first", async () => {
  const made = call([[URGENCY, [0.1, 0.2, 0.6, 0.1]]]);
  await site.write("scores", made);
  await storeOutcomes(site.database, "scores", [{ decision_id: made.id(), label: 3 }]);
  expect((await site.open("/decisions?project=scores")).rows(LIST)[0]).toMatch(/urgency level 2 0.60 wrong: level 3/);
  const page = await site.open(`/decisions/${made.id()}`);
  expect(page.text).toMatch(/Answer level 2 .* Outcome level 3/);
  expect(page.rows("Distribution")).toEqual([
    "level 2 0.60 2",
    "level 1 0.20 1",
    "level 0 0.10 0",
    "level 3 0.10 True label 3",
  ]);
});

test("the page of a 5,000-option decision is small, and keeps the true label", async () => {
  const options = times(5000, (index) => `${"long ".repeat(40)}option ${index}`);
  const made = call([[choice("huge", options), times(5000, (index) => (index === 4000 ? 0.5 : 0.0001))]]);
  await site.write("wide", made);
  await storeOutcomes(site.database, "wide", [{ decision_id: made.id(), label: options[4999] }]);
  const page = await site.open(`/decisions/${made.id()}`);
  const rows = page.rows("Distribution");
  expect([rows.length, rows[0], rows.at(-1)]).toEqual([
    26,
    expect.stringContaining("option 4000 0.50"),
    expect.stringMatching(/option 4999 .* True label/),
  ]);
  expect(page.text).toContain("Not shown: 4,974 less likely options");
  for (const { html } of [page, await site.open("/questions/huge")]) expect(html.length).toBeLessThan(100_000);
});

test("a decision says which outcome counts, and why each other does not", async () => {
  const [first, second] = [3, 1].map((hours) =>
    call([[FRAUD, [0.9]]], { at: now - hours * HOUR, external_ref: "t-1" }),
  );
  await site.write("labels", first, second);
  const byReference = (label, minutes, source) => ({
    external_ref: "t-1",
    question: "fraud",
    label,
    source,
    observed_at: new Date(now - minutes * 60_000).toISOString(),
  });
  await storeOutcomes(site.database, "labels", [
    byReference(false, 150, "early"),
    byReference(true, 120, "corrected"),
    byReference(false, 10, "later"),
  ]);
  const page = await site.open(`/decisions/${first.id()}`);
  const rows = page.rows("Outcomes received");
  expect(rows[0]).toMatch(/^true Counts .* corrected reference$/);
  expect(rows.slice(1)).toEqual([expect.stringMatching(/^false No: \w/), expect.stringMatching(/^false No: \w/)]);
  expect(page.link("See that decision")).toBe(`/decisions/${second.id()}`);
});

test("a decision shows outcomes from either end of time", async () => {
  const made = call([[FRAUD, [0.9]]]);
  await site.write("ends", made);
  const ends = ["9999-12-31T23:59:59-05:00", "0001-01-01T00:00:00+01:00"];
  await storeOutcomes(
    site.database,
    "ends",
    ends.map((observed_at) => ({ decision_id: made.id(), label: true, observed_at })),
  );
  expect((await site.open(`/decisions/${made.id()}`)).rows("Outcomes received")).toHaveLength(2);
});

test("an old decision leads to its question in a period that holds it", async () => {
  const made = call([[FRAUD, [0.9]]], { at: now - 20 * DAY, model_served: "retired" });
  await site.write("old", made, call([[FRAUD, [0.6]]]));
  const question = await site.open((await site.open(`/decisions/${made.id()}`)).link("fraud"));
  expect(question.rows("Probability")).toEqual(["0.90 1"]);
});

test("the list marks undelivered decisions, and gives the gate's action", async () => {
  const gated = call([[FRAUD, [0.99]]], { at: now - 1, actions: [[0, "auto"]] });
  await site.write("marks", gated, call([[FRAUD, [0.9]]], { at: now, delivered: false }));
  expect((await site.open("/decisions?project=marks")).rows(LIST)).toEqual([
    expect.stringContaining("true undelivered 0.90"),
    expect.stringContaining("true 0.99 auto"),
  ]);
  expect((await site.open(`/decisions/${gated.id()}`)).text).toContain("Gate's action auto");
});

test("filters add up, and the project shows where there are several", async () => {
  const tagged = (p, tags) => call([[FRAUD, [p]]], { tags, external_ref: "filtered" });
  await site.write(
    "filters",
    tagged(0.6, { a: "1", b: "2" }),
    tagged(0.52, { a: "1", b: "2" }),
    tagged(0.9, { a: "1", b: "2" }),
    tagged(0.6, { a: "1" }),
    tagged(0.6, { b: "2" }),
  );
  let page = await site.open("/decisions?project=filters&min=0.55&tag=a%3D1");
  const counts = [page.rows(LIST).length];
  for (const link of ["b=2", "Unsure"]) {
    page = await site.open(page.link(link));
    counts.push(page.rows(LIST).length);
  }
  expect(counts).toEqual([3, 2, 1]);
  // Or an Arabic value would take its direction from the Latin name before it.
  expect(page.html).toContain(">b=<bdi>2</bdi></a>");
  expect(page.html.match(/name="tag" value="[^"]*"/g)).toHaveLength(3);
  expect(page.rows(LIST)[0]).not.toContain("filters");
  expect((await site.open("/decisions?ref=filtered")).rows(LIST)[0]).toContain(" filters fraud ");
  expect((await site.open("/decisions?tag=a%3D1&tag=a%3D2")).text).toContain("a call has only one value for a");
});

test("a rare probability is found across weeks of other decisions", async () => {
  const made = times(2000, (index) =>
    call([[FRAUD, [index % 500 === 7 ? 0.51 : 0.9]]], {
      at: now - index * 0.5 * HOUR,
      external_ref: `r${index}`,
      tags: { half: index < 1000 ? "new" : "old" },
    }),
  );
  await site.write("rare", made);
  const found = async (query) =>
    (await site.open(`/decisions?project=rare&${query}`)).rows(LIST).map((row) => /r\d+/.exec(row)[0]);
  expect(await found("max=0.6")).toEqual(["r7", "r507", "r1007", "r1507"]);
  expect(await found("max=0.6&tag=half=old")).toEqual(["r1007", "r1507"]);
});

test.each([
  [(part) => `Electronics > Computers > Accessories > Input devices > Wireless > ${part}`],
  [(part) => `${"x".repeat(300)}${part}${"y".repeat(300)}`],
  [(part) => `${part}${"😀".repeat(200)}`],
])("shortened values still differ (%#)", (around) => {
  const parts = ["Mice", "Keyboards", "Keypads"];
  const shortened = parts.map(around).map(shortener(parts.map(around)));
  for (const [place, text] of shortened.entries()) {
    expect(text).toContain(parts[place]);
    expect([text.length < 100, text.isWellFormed()]).toEqual([true, true]);
  }
});
