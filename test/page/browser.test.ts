import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { DAY, HOUR } from "../sql/calls.js";
import { hasPostgres } from "../support/postgres.js";
import { findProgram } from "../support/programs.js";
import { ARABIC, fraud, keyOf, MARKUP, marked, startShop } from "./shop.js";

const executablePath = findProgram("chromium");
const PHONE = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };

describe.skipIf(!executablePath)("in Chromium", () => {
  let shop;
  let browser;
  beforeAll(async () => {
    [shop, browser] = await Promise.all([startShop(), chromium.launch({ executablePath })]);
  });
  afterAll(() => Promise.all([browser?.close(), shop?.stop()]));

  /** `problems` gathers script errors, breaches of the Content-Security-Policy and requests to other origins. */
  async function visit(path, options = {}) {
    const baseURL = shop.decilog.adminUrl;
    const httpCredentials = { username: "anyone", password: keyOf("shop") };
    const page = await browser.newPage({ baseURL, httpCredentials, ...options });
    const problems = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
    page.on("request", (request) => request.url().startsWith(baseURL) || problems.push(request.url()));
    await page.goto(path);
    return { page, problems, [Symbol.asyncDispose]: () => page.close() };
  }

  const tabs = new Map();
  /** The same in a tab that tests share, since a new one takes seconds. They must leave nothing behind in it. */
  async function look(path, options) {
    if (!tabs.has(options)) tabs.set(options, await visit("about:blank", options));
    const tab = tabs.get(options);
    tab.problems.length = 0;
    await tab.page.goto(path);
    return tab;
  }

  /** For each plot, whether it has pixels in the first series' colour. */
  const painted = (page) =>
    page.locator(".plot canvas").evaluateAll((canvases) =>
      canvases.map((canvas) => {
        canvas.style.color = "var(--c0)";
        const [red, green, blue] = getComputedStyle(canvas).color.match(/\d+/g).map(Number);
        const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        return data.some(
          (value, at) => at % 4 === 0 && value === red && data[at + 1] === green && data[at + 2] === blue,
        );
      }),
    );

  const markedViews = () => [
    "/",
    `/questions/${marked.id}`,
    "/decisions?min=0.7&max=0.75",
    `/decisions/${shop.calls.withMarkup.id()}`,
  ];

  test("the plots are drawn, and follow a change to dark", async () => {
    const tab = await look(`/questions/${fraud.id}?model=jev-1.14.0`);
    const { page, problems } = tab;
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    await expect.poll(() => painted(page)).toEqual([true, true, true, true]);
    const light = await background();
    await page.emulateMedia({ colorScheme: "dark" });
    await expect.poll(() => painted(page)).toEqual([true, true, true, true]);
    expect(await background()).not.toBe(light);
    await page.emulateMedia({ colorScheme: "light" });
    await page.goto("/");
    await expect.poll(() => painted(page)).toEqual([true, true, true]);
    expect(problems).toEqual([]);
  });

  describe("on 20 January 2030, a plot 320 pixels wide", () => {
    const TODAY = Date.UTC(2030, 0, 20);
    let tab;
    beforeAll(async () => {
      tab = await visit("/failures");
      await tab.page.clock.setFixedTime(TODAY);
    });
    afterAll(() => tab?.page.close());

    /** Each text that a plot of so many steps until today writes, with its left edge. */
    function written(steps, stepMs, changes = {}) {
      const starts = Array.from({ length: steps }, (_, step) => TODAY - (steps - step) * stepMs);
      const spec = {
        kind: "bars",
        x: { unit: "time", values: starts },
        y: { unit: "count" },
        barWidth: stepMs,
        series: [{ label: "Calls", colour: "var(--c0)", values: starts.map(() => 3) }],
        ...changes,
      };
      // As text, so that the test runner leaves the import alone.
      return tab.page.evaluate(
        `import("/assets/chart.js").then(({ drawChart }) => (${draw})(drawChart, ${JSON.stringify(spec)}))`,
      );
    }

    async function draw(drawChart, spec) {
      const texts = new Map();
      CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
        const before = { left: 0, center: 0.5, right: 1 }[this.textAlign] * this.measureText(text).width;
        texts.set(text, this.getTransform().transformPoint({ x: x - before, y }).x);
      };
      const element = document.body.appendChild(Object.assign(document.createElement("div"), { className: "plot" }));
      element.style.width = "320px";
      drawChart(element, spec);
      await new Promise(queueMicrotask);
      const { offsetLeft: left, offsetWidth: width } = element.querySelector(".u-over");
      return { texts: [...texts.keys()], edges: Object.fromEntries(texts), left, width };
    }

    test.each([
      ["hours", 24, HOUR, ["Jan 19", "06:00", "12:00", "18:00", "Jan 20"]],
      ["days", 7, DAY, ["Jan 14", "Jan 16", "Jan 18", "Jan 20"]],
      ["days since last year", 30, DAY, ["Dec 27", "2029", "Jan 3", "2030", "Jan 10", "Jan 17"]],
      ["weeks", 52, 7 * DAY, ["Apr", "2029", "Jul", "Oct", "Jan", "2030"]],
    ])("of %s has ticks on both axes, and a year where one is needed", async (_steps, steps, stepMs, ticks) => {
      expect((await written(steps, stepMs)).texts).toEqual([...ticks, "0", "1", "2", "3"]);
    });

    test.each([5, 0.01])("names an upgrade of %d days ago on the side that the new model served", async (days) => {
      const marks = [{ at: TODAY - days * DAY, label: "jev-1.15.0" }];
      const { edges, left, width } = await written(7, DAY, { marks });
      expect(edges["jev-1.15.0"]).toBeGreaterThan(left + width * (1 - days / 7));
      expect(edges["jev-1.15.0"]).toBeLessThan(320 - 10);
    });

    test("has room on its axis for the cost of a single call", async () => {
      const series = [{ label: "Cost", colour: "var(--c0)", values: [0.0000021] }];
      const { edges } = await written(1, DAY, { y: { unit: "usd" }, series });
      expect(edges["$0.0000015"]).toBeGreaterThanOrEqual(0);
    });
  });

  test("callers' text stays text, in tooltips and form fields too", async () => {
    const tab = await look(`/decisions?${new URLSearchParams({ ref: MARKUP })}`);
    const { page, problems } = tab;
    expect(await page.getByLabel("Reference").inputValue()).toBe(MARKUP);
    for (const path of markedViews()) {
      await page.goto(path);
      if (path.startsWith("/questions")) {
        const tooltip = async () => {
          await page.locator(".u-over").first().hover();
          return page.locator(".tooltip").first().textContent();
        };
        await expect.poll(tooltip).toContain(MARKUP);
      }
      expect(await page.locator("main").innerText()).toContain(MARKUP);
      expect(await page.locator("#planted").count()).toBe(0);
    }
    expect(problems).toEqual([]);
  });

  test("no view is wider than a phone", async () => {
    const tab = await look("/", PHONE);
    const others = [
      "/failures?period=30d",
      "/review?question=team",
      "/compare",
      `/questions/${fraud.id}?model=jev-1.14.0`,
    ];
    for (const path of [...markedViews(), ...others, `/decisions/${shop.calls.untidy.id()}`]) {
      await tab.page.goto(path);
      expect([path, await tab.page.evaluate(() => document.documentElement.scrollWidth)]).toEqual([path, 360]);
    }
  });

  test("a tap opens a decision, though it also holds the live list", async () => {
    const tab = await look("/decisions", PHONE);
    await tab.page.locator("tbody .number").first().tap();
    await tab.page.waitForURL("/decisions/*");
  });

  test("on a phone, Arabic reads in order, and long options stay short and apart", async () => {
    const tab = await look(`/decisions/${shop.calls.untidy.id()}`, PHONE);
    const { page } = tab;
    const [firstWord, lastWord] = await page.locator(".wording").evaluate(({ firstChild: text }) =>
      [0, text.length - 2].map((at) => {
        const range = new Range();
        range.setStart(text, at);
        range.setEnd(text, at + 1);
        return range.getBoundingClientRect().left;
      }),
    );
    expect([await page.locator(".wording").textContent(), firstWord > lastWord]).toEqual([ARABIC, true]);
    const table = page.getByRole("table", { name: "Distribution" });
    expect(await table.innerText()).toMatch(/Mice.*Keyboards/s);
    expect((await table.boundingBox()).height).toBeLessThan(PHONE.viewport.height / 2);
  });

  test("a table scrolls by keyboard, under its headings and beside its first column", async () => {
    const tab = await look("/decisions", PHONE);
    const frame = tab.page.getByRole("region", { name: /^Table/ });
    const offsets = () =>
      frame.evaluate((element) => {
        const [outer, corner] = [element, element.querySelector("th")].map((box) => box.getBoundingClientRect());
        return [
          element.scrollLeft > 0,
          element.scrollTop > 0,
          Math.round(corner.left - outer.left),
          Math.round(corner.top - outer.top),
        ];
      });
    await frame.press("ArrowRight");
    await expect.poll(offsets).toEqual([true, false, 0, 0]);
    await frame.press("End");
    await expect.poll(offsets).toEqual([true, true, 0, 0]);
  });

  test("the slider changes what happens to each class", async () => {
    const tab = await look(`/questions/${fraud.id}?model=jev-1.14.0&threshold=0.5`);
    const { page } = tab;
    const shown = () => page.locator("#threshold").innerText();
    expect(await shown()).toMatch(/100.0% of decisions are automatic, and 25.0% of those are wrong/);
    await page.getByRole("slider").press("End");
    expect(await shown()).toMatch(/ 0.0% of decisions are automatic/);
    await page.reload();
    expect(await shown()).toMatch(/ 0.0% of decisions are automatic/);
    expect(tab.problems).toEqual([]);
  });

  test("a key without read gets a styled page, from which another key can be given", async () => {
    await using tab = await visit("about:blank", { httpCredentials: undefined });
    const { page } = tab;
    // What a person would type, each time the browser asks.
    const typed = ["writer", "shop"].map(keyOf);
    const session = await page.context().newCDPSession(page);
    session.on("Fetch.requestPaused", ({ requestId }) =>
      session.send("Fetch.continueRequest", { requestId }).catch(() => {}),
    );
    session.on("Fetch.authRequired", ({ requestId }) =>
      session.send("Fetch.continueWithAuth", {
        requestId,
        authChallengeResponse: { response: "ProvideCredentials", username: "anyone", password: typed.shift() },
      }),
    );
    await session.send("Fetch.enable", { handleAuthRequests: true });
    await page.goto("/decisions");
    expect(await page.getByRole("alert").evaluate((alert) => getComputedStyle(alert).borderStyle)).toBe("solid");
    await page.getByRole("link", { name: "Use another key" }).click();
    await page.waitForURL("/decisions");
    expect(await page.locator("footer").innerText()).toContain("Key shop");
  });

  test("a reviewer answers with one key, sees the model's answer only then, and can undo", async () => {
    const tab = await look("/review?question=team");
    const { page } = tab;
    const item = () => page.locator(".item [name=decision]").inputValue();
    const press = (key) => Promise.all([page.waitForEvent("load"), page.keyboard.press(key)]);
    const first = await item();
    await press("2");
    expect(await page.getByRole("status").innerText()).toMatch(/you said shipping. The model said (billing|returns)/);
    expect(await item()).not.toBe(first);
    await press("u");
    expect([await item(), await page.getByRole("status").count()]).toEqual([first, 0]);
    await press("s");
    expect(await page.getByRole("status").innerText()).toContain("you could not tell");
    expect(tab.problems).toEqual([]);
  });

  test("the keyboard alone filters the list and opens a decision", async () => {
    const tab = await look("/decisions");
    const { page } = tab;
    async function tabTo(locator) {
      for (let presses = 0; presses < 20; presses++) {
        await page.keyboard.press("Tab");
        if (await locator.evaluate((element) => element.matches(":focus-visible"))) return;
      }
      throw new Error(`Tab does not reach ${locator}`);
    }
    await tabTo(page.getByLabel("Reference"));
    await page.keyboard.type("order-7\n");
    await page.waitForURL("/decisions?ref=order-7");
    await tabTo(page.locator("tbody a").first());
    await page.keyboard.press("Enter");
    await page.waitForURL(`/decisions/${shop.calls.unsure[7].id()}`);
  });

  test("the list is live, but leaves the focus alone and can be paused", async () => {
    await using tab = await visit("about:blank");
    const { page } = tab;
    // Left running, the clock could bring a refresh between the focus on Pause and the key press.
    await page.clock.install({ time: 0 });
    await page.clock.pauseAt(Date.now());
    await page.goto("/decisions");
    const shows = async (reference) => {
      await page.clock.fastForward(60_000);
      return (await page.locator("#live").innerText()).includes(reference);
    };
    let refreshes = 0;
    page.on("request", () => refreshes++);

    await page.getByLabel("Tag").fill("half-typ");
    await shop.ask("first-call");
    await expect.poll(() => shows("first-call")).toBe(true);
    expect(await page.evaluate(() => document.activeElement.value)).toBe("half-typ");

    await page.locator("tbody a").first().focus();
    await shop.ask("second-call");
    const stored = () => page.request.get("/decisions").then((reply) => reply.text());
    await expect.poll(stored).toContain("second-call");
    const before = refreshes;
    expect(await shows("second-call")).toBe(false);
    expect(await page.getByRole("status").innerText()).toBe("Held");
    expect(await page.locator("tbody a:focus").count()).toBe(1);

    await page.getByRole("button", { name: "Pause" }).press("Enter");
    expect(await shows("second-call")).toBe(false);
    await stored();
    expect(refreshes).toBe(before);
    await page.getByRole("button", { name: "Resume" }).press("Enter");
    await expect.poll(() => shows("second-call")).toBe(true);
  });

  test("a pause survives Back", async () => {
    await using tab = await visit("/decisions");
    const { page } = tab;
    await page.getByRole("button", { name: "Pause" }).click();
    await page.locator("tbody a").first().click();
    await page.waitForURL("/decisions/*");
    await shop.ask("while-away");
    await expect.poll(async () => (await page.request.get("/decisions")).text()).toContain("while-away");
    await page.goBack();
    await page.getByRole("button", { name: "Resume" }).waitFor();
    expect(await page.locator("#live").innerText()).not.toContain("while-away");
  });

  test.runIf(hasPostgres)(
    "the list is not called live while Postgres hangs or is away, and then catches up",
    async () => {
      await using tab = await visit("about:blank");
      const { page } = tab;
      await page.clock.install();
      await page.goto("/decisions");
      const rows = await page.locator("tbody tr").count();
      const status = async () => {
        await page.clock.fastForward(2000);
        return page.getByRole("status").innerText();
      };
      shop.relay.drop();
      await expect.poll(status).toBe("Waiting");
      shop.relay.refuse();
      await expect.poll(status).toBe("Offline");
      await shop.ask("during-outage");
      expect(await page.locator("tbody tr").count()).toBe(rows);
      shop.relay.heal();
      await expect
        .poll(async () => [await status(), await page.locator("#live").innerText()].join())
        .toMatch(/^Live.*during-outage/s);
    },
  );
});
