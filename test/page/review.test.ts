import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { storeOutcomes } from "../../src/analysis/outcomes/store-outcomes.js";
import { withHiddenWording } from "../../src/record/hidden-wording.js";
import { call, choice, HOUR, noul } from "../sql/calls.js";
import { pageOf } from "./read-page.js";
import { openSite, times } from "./site.js";

const now = Date.now();
const SETTINGS = { projects: { default: {}, shop: { link: "https://desk.example/t/{external_ref}" }, bank: {} } };
let site;
beforeAll(async () => {
  site = await openSite(SETTINGS);
});
afterAll(() => site?.close());

/** A browser with a cookie jar of its own. */
function reviewer(path, headers = {}) {
  let cookie = "";
  async function open(address = path) {
    const reply = await site.send(address, { headers: { cookie, ...headers } });
    cookie = reply.headers.get("set-cookie")?.split(";")[0] ?? cookie;
    const page = await pageOf(reply);
    return { ...page, item: /class="card item".*?name="decision" value="([^"]+)"/.exec(page.html)?.[1] };
  }
  const post = (fields, more = {}) =>
    site.send(path, { method: "POST", headers: { cookie, ...headers, ...more }, body: new URLSearchParams(fields) });
  return { open, post, answer: async (fields) => open((await post(fields)).headers.get("location")) };
}

const outcomeOf = async (id) => /Outcome (\S+)/.exec((await site.open(`/decisions/${id}`)).text)[1];

describe("review", () => {
  const desk = choice("desk", ["billing", "shipping"]);
  beforeAll(() =>
    site.write(
      "shop",
      times(40, (index) =>
        call([[desk, index % 2 ? [0.8137, 0.1863] : [0.1863, 0.8137]]], {
          at: now - HOUR + index,
          external_ref: `a/${index}`,
        }),
      ),
    ),
  );

  test("two reviewers never get the same item, and its HTML is the same whatever the model answered", async () => {
    const people = times(12, () => reviewer("/review?question=desk"));
    const pages = await Promise.all(people.map(({ open }) => open()));
    expect(new Set(pages.map(({ item }) => item)).size).toBe(12);
    expect((await people[0].open()).item).toBe(pages[0].item);
    expect(pages[0].link("Open the item o")).toMatch(/^https:\/\/desk.example\/t\/a%2F\d+$/);
    const anonymous = pages.map(({ html, item }) =>
      html.replace(item, "").replace(/a(\/|%2F)\d+|<time.*?<\/time>/g, ""),
    );
    expect(new Set(anonymous).size).toBe(1);
    expect(anonymous[0]).not.toContain("8137");
    expect((await people[0].open(`/review?question=desk&last=${pages[0].item}`)).html).not.toContain("8137");
  });

  test("a label is stored and random, can't tell stores none, and undo takes back either", async () => {
    const { open, answer } = reviewer("/review?question=desk");
    const { item } = await open();
    const next = await answer({ decision: item, label: 1 });
    expect(next.text).toMatch(/you said shipping.*\(0.8137\).* Progress [1-9]\d* labels? /);
    expect(await outcomeOf(item)).toBe("shipping");
    expect((await answer({ decision: item, undo: 1 })).item).toBe(item);
    expect(await outcomeOf(item)).toBe("–");
    const skipped = await answer({ decision: item, skip: 1 });
    expect([skipped.item === item, skipped.html.includes("8137"), await outcomeOf(item)]).toEqual([false, false, "–"]);
    expect((await answer({ decision: item, undo: 1 })).item).toBe(item);
  });

  test.each([
    [{ origin: "https://elsewhere.example" }],
    [{ origin: "http://localhost:3000" }],
    [{ origin: "null" }],
    [{ "sec-fetch-site": "same-site" }],
  ])("takes no label from another site's page (%j)", async (headers) => {
    const { open, post } = reviewer("/review?question=desk");
    const { item } = await open();
    expect((await post({ decision: item, label: 0 }, headers)).status).toBe(403);
    expect(await outcomeOf(item)).toBe("–");
  });

  test("needs the scopes read and write, in the decision's project", async ({ onTestFinished }) => {
    const { item } = await reviewer("/review?question=desk").open();
    const key = (name, project, ...scopes) => ({ name, project, scopes });
    site.configure({
      ...SETTINGS,
      keys: [
        key("r", "shop", "read"),
        key("w", "shop", "write"),
        key("bank", "bank", "read", "write"),
        key("rw", "shop", "read", "write"),
      ],
    });
    onTestFinished(() => site.configure(SETTINGS));
    const statuses = [];
    for (const name of ["r", "w", "bank", "rw"]) {
      const { open, post } = reviewer("/review?question=desk", { authorization: `Bearer ${name}` });
      statuses.push([(await open()).status, (await post({ decision: item, label: 0 })).status]);
    }
    expect(statuses).toEqual([
      [403, 403],
      [403, 403],
      [404, 404],
      [200, 303],
    ]);
  });

  test("one of very many options is typed, and a slip stores nothing", async () => {
    const intent = choice(
      "intent",
      times(150, (index) => `intent ${index}`),
    );
    await site.write("shop", call([[intent, times(150, (index) => (index ? 0 : 1))]]));
    const { open, answer } = reviewer("/review?question=intent");
    const { item } = await open();
    expect(await answer({ decision: item, typed: "intnet 7" })).toMatchObject({
      item,
      text: expect.stringContaining("intnet 7 is not one of the options"),
    });
    expect((await answer({ decision: item, typed: "intent 7" })).text).toMatch(
      /you said intent 7\. The model said intent 0 .* Nothing more to review/,
    );
  });

  test("where wordings are not stored, the option is typed by its value", async () => {
    const open = choice("secret", ["alice", "bob"]);
    const { json } = withHiddenWording({ questionId: open.id, json: JSON.stringify(JSON.parse(open.line).definition) });
    await site.write(
      "shop",
      call([[{ ...open, line: `{"question_id":"${open.id}","definition":${json}}` }, [0.9, 0.1]]]),
    );
    const person = reviewer("/review?question=secret");
    const { item, text } = await person.open();
    expect(text).toContain("This project does not store the text of its questions");
    await person.answer({ decision: item, typed: "bob" });
    expect(await outcomeOf(item)).toBe("1");
  });

  test("progress leads to a proven threshold, which the question's page then shows", async () => {
    const spam = noul("spam");
    const calls = times(300, (index) => call([[spam, [index % 2 ? 0.99 : 0.01]]], { at: now - HOUR + index }));
    await site.write("shop", calls);
    const before = await site.open("/questions/spam?max_error=20%25");
    expect(before.text).toContain("Accuracy is not known yet");
    const { open, answer } = reviewer(before.link("Review toward this goal"));
    let page = await open();
    expect(page.text).toMatch(/0 labels · about \d+ to go/);
    for (let labels = 0; labels < calls.length && !page.text.includes("use the threshold"); labels++)
      page = await answer({ decision: page.item, label: calls.findIndex(({ id }) => id() === page.item) % 2 ? 0 : 1 });
    expect(page.text).toContain("use the threshold");
    const after = await site.open("/questions/spam?max_error=20%25");
    expect(after.text).toMatch(/Accuracy 100.0% [\d.]+% to 100.0%.* Found .* act on false when noul .* gates:/);
  });
});

describe("a question with labels", () => {
  // Of 1,000: 900 clean at 0.99; 50 frauds at 0.9; and 50 called clean at 0.7, of which 20 are frauds.
  const fraud = noul("fraud");
  const calls = times(1000, (index) =>
    call([[fraud, [index < 900 ? 0.01 : index < 950 ? 0.9 : 0.3]]], { at: now - HOUR + index }),
  );
  const isFraud = (index) => index >= 900 && index < 970;
  const label = (from, to) =>
    storeOutcomes(
      site.database,
      "bank",
      times(to - from, (step) => ({ decision_id: calls[from + step].id(), label: isFraud(from + step) })),
    );
  beforeAll(() => site.write("bank", calls));

  test("shows complaints as counts, and estimates only once the labels are random", async () => {
    await label(950, 970);
    const biased = await site.open("/questions/fraud");
    expect(biased.text).toContain("These decisions have 20 labels, and 20 of them say that the answer was wrong");
    expect(biased.rows("Served models")[0]).toMatch(/ 20 2.0% 0 – – – –$/);

    await label(0, 1000);
    const page = await site.open("/questions/fraud?max_error=0.01");
    expect(page.text).toContain("Accuracy 98.0%");
    expect(page.rows("Confusion matrix")).toEqual([
      expect.stringMatching(/^false 93.0% – 97.9% .* 100.0% /),
      expect.stringMatching(/^true 2.0% 5.0% 100.0% .* 71.4% /),
    ]);
    expect(page.rows("What happens to each true class")[0]).toMatch(/^false 96.8% 3.2% 0.0% /);
    expect(page.rows("True classes at 0.50")[1]).toBe("true 71.4% 0.0% 28.6% 7.0% 70");
    expect(page.rows("True classes at 0.80")[1]).toBe("true 71.4% 28.6% 0.0% 7.0% 70");
    expect(page.rows("Confusion matrix at 0.80")).toEqual(["false 90.0% – 100.0% 96.8%", "true – 5.0% 100.0% 71.4%"]);
    expect((await site.open("/questions/fraud?max_error=0.1")).text).toContain("The limit is too loose");
    expect((await site.open("/questions/fraud?cost=false=20,true=1,review=1")).text).toContain(
      "act on false when noul",
    );
    expect((await site.open("/questions/fraud?max_error=lots")).text).toContain("max_error: Write a share");
  });

  test("a gate that breaks its limit is among the signals", async ({ onTestFinished }) => {
    const risk = noul("risk");
    const made = times(200, (index) => call([[risk, [0.99]]], { at: now - HOUR + index }));
    await site.write("bank", made);
    await storeOutcomes(
      site.database,
      "bank",
      made.map(({ id }, index) => ({ decision_id: id(), label: index % 4 > 0, source: "random" })),
    );
    site.configure({
      projects: { default: {}, bank: { gates: { risk: { model: "jev-1.14.0", threshold: 0.9, max_error: 0.02 } } } },
    });
    onTestFinished(() => site.configure(SETTINGS));
    for (const path of ["/", "/questions/risk"])
      expect((await site.open(path)).text).toMatch(/Gate alarm The automatic answers to risk are wrong more often/);
    for (const path of ["/?project=default", "/questions/fraud"])
      expect((await site.open(path)).text).not.toContain("Gate alarm");
  });
});

describe("a comparison", () => {
  const differs = (index) => index % 10 === 0;
  async function shadowed(name) {
    const urgent = noul(name);
    const calls = times(200, (index) =>
      call([[urgent, [0.9]]], { at: now - HOUR + index, cost_usd: 0.002, latency_ms: 100, external_ref: `u${index}` }),
    );
    const shadows = calls.map(({ at, record }, index) =>
      call([[urgent, [differs(index) ? 0.2 : 0.8]]], {
        at,
        shadow_of: record.request_id,
        asked: [0],
        model_requested: "laya",
        model_served: "laya",
        cost_usd: 0.001,
        latency_ms: 50,
      }),
    );
    await site.write("shop", calls, shadows);
    return calls;
  }

  test("leads with its sentence, and sets the models side by side", async () => {
    const calls = await shadowed("urgent");
    const page = await site.open((await site.open("/questions/urgent")).link("Compare models"));
    expect(page.text).toMatch(
      /1y [^.]* before switching: laya agrees with jev-1.14.0 on 90% of 200 decisions, and would save/,
    );
    expect(page.rows("Side by side").slice(0, 2)).toEqual([
      "Cost per 1,000 decisions $2.00 $1.00",
      "Median latency 100 ms 50 ms",
    ]);
    expect(page.rows("Who said what")).toEqual(["true 180 20", "false – –"]);
    expect(page.rows("Disagreements")).toHaveLength(20);
    expect(page.link("u190")).toBe("https://desk.example/t/u190");
    expect((await site.open(`/decisions/${calls[0].id()}`)).rows("Shadow answers")).toEqual(["laya false 0.80 –"]);
    expect((await site.open("/compare/urgent?project=bank")).status).toBe(404);
  });

  test("is settled by reviewing only the disagreements", async () => {
    const calls = await shadowed("late");
    const { open, answer } = reviewer((await site.open("/compare/late")).link("Review the disagreements"));
    const seen = [];
    for (let page = await open(); page.item; page = await answer({ decision: page.item, label: 1 }))
      seen.push(calls.findIndex(({ id }) => id() === page.item));
    expect([seen.length, seen.every(differs)]).toEqual([20, true]);
    expect((await site.open("/compare/late")).text).toContain("laya is more accurate than jev-1.14.0");
  });
});
