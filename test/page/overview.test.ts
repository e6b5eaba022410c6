import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { call, DAY, FRAUD, failure, HOUR } from "../sql/calls.js";
import { chat, openSite, times } from "./site.js";

const now = Date.now();
let site;
beforeAll(async () => {
  site = await openSite({
    projects: { default: {}, empty: {}, faults: { link: "https://desk.example/{external_ref}" } },
  });
});
afterAll(() => site?.close());

describe("cost", () => {
  beforeAll(() =>
    site.write(
      "bill",
      // The cheap models are the busy ones, and came first.
      times(10, (model) =>
        times(5, () =>
          chat({
            model_requested: `cheap-${model}`,
            model_served: `cheap-${model}`,
            cost_usd: 0.01,
            at: now - 2 * DAY + model,
            tags: { team: "search" },
          }),
        ),
      ).flat(),
      chat({
        model_requested: "dear",
        model_served: "dear",
        cost_usd: 40,
        at: now - HOUR,
        tags: { team: "ads", env: "prod" },
      }),
      chat({ model_requested: "dear", model_served: "dear", unread: "cut_reply", at: now - HOUR }),
    ),
  );

  test("has its gaps beside it, and a total for each model, dearest first", async () => {
    const page = await site.open("/?project=bill");
    expect(page.text).toContain("Cost $40.50 1 unpriced call · 1 unread call");
    expect(page.rows("Cost by model").slice(0, 2)).toEqual(["dear $40.00 2 1 1", "cheap-0 $0.05 5 0 0"]);
    expect(page.rows("Cost by model")).toHaveLength(11);
  });

  test("each plot ranks by what it plots", async () => {
    const page = await site.open("/?project=bill");
    const labels = (title) => page.plot(title).series.map(({ label }) => label);
    expect(labels("Cost")[0]).toBe("dear");
    expect(labels("Calls")).not.toContain("dear");
    expect(labels("Calls").at(-1)).toBe("all others");
  });

  test("a model has one colour in every period and plot, and shares it with no other", async () => {
    const colours = async (path, title) =>
      Object.fromEntries((await site.open(path)).plot(title).series.map(({ label, colour }) => [label, colour]));
    const week = await colours("/?project=bill", "Cost");
    expect(await colours("/?project=bill&period=24h", "Calls")).toEqual({ dear: week.dear });
    expect(new Set(Object.values(week)).size).toBe(9);
  });

  test("models far apart in age still differ in colour", async () => {
    const costOf = (model) => (model % 24 === 0 ? 5 : 0.01);
    await site.write(
      "many",
      times(49, (model) => chat({ model_served: `m${100 + model}`, cost_usd: costOf(model), at: now - HOUR })),
    );
    expect(new Set((await site.open("/?project=many")).plot("Cost").series.map(({ colour }) => colour)).size).toBe(9);
  });

  test("is split by the tag chosen", async () => {
    const page = await site.open((await site.open("/?project=bill")).link("team").split("#")[0]);
    expect(page.rows("Cost by tag")).toEqual(["ads $40.00 1 0 0", "search $0.50 50 0 0", "(untagged) – 1 1 1"]);
  });

  test("a plot's table opens on the steps that have calls", async () => {
    expect((await site.open("/?project=bill&period=24h")).rows("Calls")).toHaveLength(1);
  });
});

describe("signals", () => {
  const served = (model_served, at) => call([[FRAUD, [0.9]]], { model_served, at });

  test("after a rollback, the banner and the marks name what serves now", async () => {
    await site.write(
      "rollback",
      served("jev-1", now - 10 * DAY),
      served("jev-2", now - 9 * DAY),
      served("jev-2", now - 2 * DAY),
      served("jev-1", now - DAY),
    );
    const week = await site.open("/?project=rollback");
    expect(week.text).toContain("jev-latest is answered by jev-1 again. jev-2 answered from");
    expect(week.plot("Calls").marks).toEqual([{ at: now - 2 * DAY, label: "jev-1" }]);
    expect((await site.open("/?project=rollback&period=30d")).plot("Calls").marks.map(({ label }) => label)).toEqual([
      "jev-2",
      "jev-1",
    ]);
    expect((await site.open("/?project=rollback&period=24h")).text).not.toContain("Model change");
  });

  test("a second rollback, and a rollout in which both models answer, are told as they are", async () => {
    const history = { "jev-1": [20, 0.5], "jev-2": [15, 2], "jev-3": [12, 10] };
    const calls = Object.entries(history).map(([model, days]) => days.map((ago) => served(model, now - ago * DAY)));
    await site.write("twice", ...calls);
    expect((await site.open("/?project=twice")).text).toContain("is answered by jev-1 again. jev-2 answered from");
    const { marks } = (await site.open("/?project=twice&period=30d")).plot("Calls");
    expect(marks.map(({ label }) => label)).toEqual(["jev-2", "jev-3", "jev-2", "jev-1"]);

    await site.write(
      "gradual",
      ["jev-1", "jev-2", "jev-1", "jev-2"].map((model, day) => served(model, now - (4 - day) * DAY)),
    );
    expect((await site.open("/?project=gradual")).text).toContain("by jev-2 in place of jev-1, which last answered on");
  });

  test("an error burst has its date, and a steady trickle of errors is none", async () => {
    const hourly = (hours, make) => times(hours, (hour) => make(now - (hour + 1) * HOUR)).flat();
    await site.write(
      "trickle",
      hourly(3, (at) => [...times(500, () => chat({ at })), ...times(10, () => failure({ at }))]),
    );
    expect((await site.open("/?project=trickle")).text).not.toContain("Error burst");

    const at = now - 2 * DAY;
    await site.write(
      "burst",
      times(60, () => chat({ at })),
      times(20, () => failure({ at })),
    );
    const { html, text } = await site.open("/?project=burst");
    expect(text).toContain("Error burst typesafe failed 20 calls, 25.0% of its calls in that hour.");
    expect(html).toContain(`<time datetime="${new Date(at - (at % HOUR)).toISOString()}">`);
  });
});

describe("with nothing to plot, the overview says why", () => {
  test.each([
    ["failing", [failure({ failure_code: 401 })], /Every call in this period failed .* 401 Unauthorized 1/],
    ["quiet", [chat({ at: now - 20 * DAY })], /No calls in this period The latest call was on .* Show 30d/],
    ["ancient", [chat({ at: now - 500 * DAY })], /The latest call was on \w+ \d+, \d{4}\. That is beyond/],
    ["emtpy", [], /The config has no project named emtpy\. It has: default empty/],
    ["unpriced", [chat({})], /Cost Unknown 1 unpriced call .* None of these calls has a price/],
  ])("%s", async (project, calls, message) => {
    if (calls.length > 0) await site.write(project, calls);
    const { text } = await site.open(`/?project=${project}`);
    expect(text).toMatch(message);
    expect(text).not.toContain("Point your app");
  });

  test.each(["/decisions", "/failures", "/compare"])("%s names a mistyped project too", async (path) => {
    expect((await site.open(`${path}?project=emtpy`)).link("empty")).toBe(`${path}?project=empty`);
  });

  test("and only a project that never had a call gets the base URLs", async () => {
    expect((await site.open("/?project=empty")).text).toContain("Point your app at the proxy");
  });
});

describe("failures", () => {
  const CALLS = "Failed calls, newest first";
  beforeAll(() =>
    site.write(
      "faults",
      times(55, (index) =>
        failure({
          at: now - HOUR + index,
          external_ref: `t-${index}`,
          tags: { team: "search", env: index < 5 ? "test" : "prod" },
          retry_after_s: 2,
        }),
      ),
      times(3, (index) =>
        failure({
          at: now - 2 * HOUR + index,
          upstream: "openai",
          failure_reason: "timeout",
          failure_code: undefined,
          tags: { team: "ads" },
        }),
      ),
      chat({ at: now - 3 * HOUR, failure_reason: "in_body", failure_code: 529 }),
    ),
  );

  test("are listed by upstream, code and tag", async () => {
    const page = await site.open("/failures?project=faults");
    expect(page.rows("Upstream errors")).toEqual([
      "typesafe 429 Too Many Requests 55",
      "openai timeout 3",
      "typesafe 529 error inside the reply 1",
    ]);
    expect(page.rows("Failures by tag")).toEqual(["team=search 55", "env=prod 50", "env=test 5", "team=ads 3"]);
  });

  test("each kind leads from the overview down to its calls, and filters add up", async () => {
    const overview = await site.open("/?project=faults&period=24h");
    expect((await site.open(overview.link("timeout"))).rows(CALLS)).toHaveLength(3);
    const limited = await site.open(overview.link("429 Too Many Requests"));
    expect((await site.open(limited.link("Older"))).rows(CALLS)).toHaveLength(5);
    expect(limited.link("env=test")).toBe(
      "/failures?project=faults&period=24h&upstream=typesafe&reason=status&code=429&tag=env%3Dtest",
    );
    const tagged = await site.open(limited.link("env=test"));
    expect(tagged.rows(CALLS)).toHaveLength(5);
    expect(tagged.link("t-4")).toBe("https://desk.example/t-4");
  });

  test.each([
    ["code=many", "code: expected a whole number"],
    ["reason=slow", "reason: expected one of status, timeout"],
  ])("%s gets a clear page", async (query, message) => {
    expect(await site.open(`/failures?${query}`)).toMatchObject({
      status: 400,
      text: expect.stringContaining(message),
    });
  });
});
