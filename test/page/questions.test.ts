import { afterAll, beforeAll, expect, test } from "vitest";
import { call, choice, DAY, HOUR, noul, score } from "../sql/calls.js";
import { openSite, times } from "./site.js";

const now = Date.now();
let site;
beforeAll(async () => {
  site = await openSite();
});
afterAll(() => site?.close());

test("two names with one wording are two questions", async () => {
  const [title, body] = ["title_toxic", "body_toxic"].map((name) => noul(name, "Is it toxic?"));
  await site.write(
    "twins",
    times(3, () => call([[title, [0.9]]])),
    times(2, () => call([[body, [0.1]]])),
  );
  const page = await site.open((await site.open("/?project=twins")).link("body_toxic"));
  expect(page.html).toContain("<title>body_toxic · decilog</title>");
  expect(page.rows("Served models")).toEqual([expect.stringMatching(/^jev-1.14.0 2 /)]);
  expect(page.plot("Answer mix").series.map(({ label }) => label)).toEqual(["false"]);
  expect((await site.open(`/questions/${title.id}`)).rows("Questions").sort()).toEqual([
    "body_toxic twins",
    "title_toxic twins",
  ]);
});

test("each wording has a section, with its text and what changed", async () => {
  const [before, after] = [
    choice("route", ["a", "b"], "Which desk?"),
    choice("route", ["a", "b", "c"], "Which desk takes it?"),
  ];
  await site.write(
    "reworded",
    times(3, () => call([[before, [0.9, 0.1]]], { at: now - 3 * DAY })),
    call([[after, [0.1, 0.1, 0.8]]]),
  );
  expect((await site.open("/?project=reworded")).rows("Questions")).toEqual([
    expect.stringMatching(/^route Which desk takes it\? choice · 2 wordings jev-1.14.0 4 /),
  ]);
  const page = await site.open("/questions/route");
  expect(page.text).toMatch(
    /Wording 2 Which desk takes it\? What changed instructions changed; option "c" added .* Other wordings Wording 1 Which desk\? choice · project reworded · asked from/,
  );
  expect([2, 1].map((number) => page.rows(`Served models, wording ${number}`)[0].split(" ")[1])).toEqual(["1", "3"]);
  expect(page.html).toContain("option &quot;<bdi>c</bdi>&quot; added");
  expect(page.rows("Probability")).toEqual(["0.80 1"]);
  expect((await site.open(`/questions/${before.id}`)).rows("Probability")).toEqual(["0.90 3"]);
});

test("a dynamic question and a family are one question each", async () => {
  const picks = times(60, (index) => choice("pick", [`doc ${index}`, `page ${index * 7}`]));
  const items = times(5, (index) => [noul(`item_${index}`, `Is item ${index} relevant?`), [0.9]]);
  await site.write(
    "pooled",
    picks.map((pick) => call([[pick, [0.7, 0.3]]])),
    call(items),
  );
  const overview = await site.open("/?project=pooled");
  expect(overview.rows("Questions")).toEqual([
    expect.stringMatching(/^pick .* choice · dynamic .* 60 /),
    expect.stringMatching(/^item_\* .* family of 5 .* 5 /),
  ]);
  for (const [path, says, decisions] of [
    [overview.link("pick"), "a dynamic question with 60 wordings", 60],
    [(await site.open("/questions/item_3")).link("All of item_*"), "a family of 5 names", 5],
    [`/questions/${picks[7].id}`, "a dynamic question with 60 wordings", 60],
    [overview.link("item_*"), "a family of 5 names", 5],
    ["/questions/item_3", "Is item 3 relevant?", 1],
  ]) {
    const page = await site.open(path);
    expect(page.text).toContain(says);
    expect(page.rows("Probability")).toEqual([expect.stringMatching(new RegExp(` ${decisions}$`))]);
    expect((await site.open(page.link("See its decisions"))).rows("Decisions, newest first")).toHaveLength(
      Math.min(decisions, 50),
    );
  }
});

test("two levels with one name stay apart", async () => {
  const levels = score("fit", 3);
  const twins = { ...levels, line: levels.line.replace("level 1", "level 0") };
  await site.write("levels", call([[twins, [1, 0, 0]]]), call([[twins, [0, 1, 0]]]));
  const { series } = (await site.open("/questions/fit")).plot("Answer mix");
  expect(series.map(({ label }) => label)).toEqual(["level 0 (level 0)", "level 0 (level 1)"]);
});

test("a drift link opens the model that drifted, for the same period and project", async () => {
  const mood = noul("mood");
  const answered = (model, p, at) =>
    times(600, () => call([[mood, [p]]], { model_requested: model, model_served: model, at }));
  await site.write(
    "drifting",
    answered("moved", 0.1, now - 3 * DAY),
    answered("moved", 0.9, now - 2 * HOUR),
    answered("steady", 0.2, now - 3 * DAY),
    answered("steady", 0.2, now - HOUR),
  );
  const link = (await site.open("/?project=drifting&period=30d")).link("mood");
  expect(Object.fromEntries(new URL(link, "http://any").searchParams)).toMatchObject({
    project: "drifting",
    period: "30d",
    model: "moved",
  });
  expect((await site.open(link)).rows("Probability")).toEqual(["0.90 1,200"]);
});

test("an unknown model says so, and a period without decisions leads to one with them", async () => {
  await site.write("sparse", call([[noul("rare"), [0.9]]], { at: now - 20 * DAY }));
  const month = await site.open((await site.open("/questions/rare")).link("Show 30d"));
  expect(month.rows("Probability")).toEqual(["0.90 1"]);
  const page = await site.open("/questions/rare?period=30d&model=jev-9");
  expect(page.text).toContain("No model named jev-9 answered this question");
  expect(page.plot("Probability")).toBeUndefined();
});

test.each(["a/b?c#d", "..", "100%", "سؤال", " padded ", null])("a question named %j has a page", async (name) => {
  const project = `named-${Buffer.from(String(name)).toString("hex")}`;
  await site.write(project, call([[noul(name, `Is ${name} odd?`), [0.9]]]));
  const [, link] = /href="(\/questions[^"]*)"/.exec((await site.open(`/?project=${project}`)).html);
  expect((await site.open(link.replaceAll("&amp;", "&"))).rows("Probability")).toEqual(["0.90 1"]);
});
