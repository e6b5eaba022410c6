import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { NO_DATABASE, startDecilog } from "../support/decilog.js";
import { readPage } from "./read-page.js";
import { diagnosis, fraud, keyOf, startShop, team } from "./shop.js";

const LIST = "Decisions, newest first";

let shop;
beforeAll(async () => {
  shop = await startShop();
});
afterAll(() => shop?.stop());

const open = (path, key = "shop") => readPage(shop.decilog.adminUrl + path, key ? keyOf(key) : undefined);

describe("the overview", () => {
  test("totals the period, with its unpriced calls", async () => {
    const { text } = await open("/");
    expect(text).toContain("Calls 1,062");
    expect(text).toContain("Decisions 1,062 on 3 questions");
    expect(text).toContain("Cost $0.61 1,001 unpriced calls");
    expect(text).toMatch(/Median latency (9[89]|10[0-2])/);
    expect(text).not.toContain("synthetic");
  });

  test("follows the period in the address", async () => {
    expect((await open("/?period=24h")).text).toContain("Calls 522");
    expect((await open("/?period=30d")).text).toContain("Calls 1,063");
  });

  test.each(["24h", "7d", "30d", "1y"])("plots every call of %s", async (period) => {
    const page = await open(`/?period=${period}`);
    const cells = page.rows("Calls").flatMap((row) => row.split(" ").slice(3));
    const plotted = cells.reduce((sum, cell) => sum + (Number(cell.replace(",", "")) || 0), 0);
    expect(page.text).toContain(`Calls ${plotted.toLocaleString("en-US")} `);
  });

  test("puts model changes and drift above the totals", async () => {
    const [top] = (await open("/")).text.split("Calls 1,062");
    expect(top).toContain("jev-latest was answered by jev-1.15.0 in place of jev-1.14.0");
    expect(top).toMatch(/Drift team : .*(billing|returns)/);
  });

  test("lists the questions, busiest first", async () => {
    const [first, second] = (await open("/")).rows("Questions");
    expect(first).toMatch(/^team Which team takes it\? choice jev-1.14.0 1,000 shifted – 1,000$/);
    expect(second).toBe("fraud Is this order fraudulent? noul jev-1.14.0 jev-1.15.0 61 – $0.61 0");
  });

  test("shows the base URLs while there is no data", async () => {
    expect((await open("/", "newcomer")).rows("Base URLs")).toEqual([
      `mock TYPESAFE_BASE_URL=${shop.decilog.url}/p/&lt;key&gt;/mock`,
    ]);
  });
});

describe("a question", () => {
  test("shows its wording and options", async () => {
    expect((await open(`/questions/${team.id}`)).text).toMatch(/Which team takes it\?.* billing shipping returns/);
  });

  test("keeps the served models apart", async () => {
    expect((await open(`/questions/${fraud.id}`)).rows("Served models")).toEqual([
      "jev-1.14.0 40 0 $0.40 0 40 100.0% 40 75.0% (58.8% to 87.3%) 0.210 0.655 0.150",
      "jev-1.15.0 21 1 $0.21 0 0 0.0% 0 – – – –",
    ]);
  });

  test("plots the model that answered last, and says how to label it", async () => {
    const page = await open(`/questions/${fraud.id}`);
    expect(page.rows("Probability")).toContain("0.60 20");
    expect(page.text).toContain("None of these decisions has an outcome yet");
  });

  test("gives each plot's figures as a table", async () => {
    const page = await open((await open(`/questions/${fraud.id}`)).link("jev-1.14.0"));
    expect(page.rows("Answer mix").some((row) => row.includes("100.0%"))).toBe(true);
    expect(page.rows("Probability")).toContain("0.90 40");
    expect(page.rows("Reliability")).toEqual(["0.90 75.0% 58.8% 87.3% 40"]);
    expect(page.rows("Thresholds")).toContainEqual(expect.stringMatching(/^0.90 100.0% 40 10 25.0% 4\d/));
  });
});

describe("the decisions", () => {
  test("page from the newest to the oldest, with none lost or repeated", async () => {
    const first = await open("/decisions?question=fraud");
    const second = await open(first.link("Older"));
    const ids = [...(first.html + second.html).matchAll(/<tr id="d([^"]+)"/g)].map(([, id]) => id);
    const { sure, unsure, refused, old } = shop.calls;
    expect(ids).toEqual([old, ...sure, refused, ...unsure].map((made) => made.id()).reverse());
    expect(second.link("Older")).toBeUndefined();
  });

  test.each([
    ["model=jev-1.15.0", 21],
    [`question=${fraud.id}&min=0.9`, 41],
    ["tag=region%3Deu", 40],
    ["tag=+region+%3D+eu+", 40],
    ["ref=order-7", 1],
    ["max=0.6", 20],
    ["max=0,6", 20],
    ["max=60%25", 20],
    ["question=&model=&tag=&ref=order-7&min=&max=", 1],
    ["question=team&tag=region%3Deu", 0],
  ])("filter by %s", async (query, rows) => {
    const page = await open(`/decisions?${query}`);
    expect([page.status, page.rows(LIST).length]).toEqual([200, rows]);
  });

  test("one shows its whole distribution and its outcome", async () => {
    const page = await open(`/decisions/${shop.calls.sure[0].id()}`);
    expect(page.rows("Distribution")).toEqual(["true 0.90", "false 0.10 True label"]);
    expect(page.text).toContain("Outcome false The answer was wrong");
    expect(page.rows("Outcomes received")).toEqual([expect.stringMatching(/^false Counts .* audit decision id$/)]);
  });

  test("a refusal says so", async () => {
    expect((await open(`/decisions/${shop.calls.refused.id()}`)).text).toContain("Answer Refused");
  });
});

test.each([
  ["/?period=fortnight", 400, "period: expected one of 24h, 7d, 30d, 1y"],
  ["/decisions?max=high", 400, "max: expected a probability from 0 to 1"],
  ["/decisions?min=70", 400, "min: expected a probability from 0 to 1"],
  ["/decisions?min=1e-999", 400, "min: expected a probability from 0 to 1"],
  ["/decisions?min=0.9&max=0.1", 400, "min: must not be above max"],
  ["/decisions?tag=region", 400, "tag: expected name=value"],
  ["/decisions?before=yesterday", 400, "before: expected a decision id"],
  ["/decisions?ref=a%00b", 400, "ref: expected text without a NUL"],
  [`/decisions?model=${"m".repeat(2000)}`, 400, "model: expected at most 1024 characters"],
  ["/decisions?ref=%ff%ed%a0%80", 200, "No decisions match"],
  ["/decisions?before=ffffffff-ffff-ffff-ffff-ffffffffffff", 200, "Newest"],
  ["/decisions/ffffffff-ffff-ffff-ffff-ffffffffffff", 404, "there is no decision"],
  ["/decisions/7", 404, "there is no decision"],
  ["/questions/%00", 404, "there is no question"],
])("a bad address gets a clear page (%#)", async (path, status, message) => {
  const page = await open(path);
  expect(page.status).toBe(status);
  expect(page.headers.get("content-type")).toContain("text/html");
  expect(page.text).toContain(message);
});

describe("access", () => {
  test.each([
    "/",
    "/decisions",
    "/decisions/7",
    `/questions/${fraud.id}`,
    "/failures",
    "/review",
    "/compare/fraud",
    "/assets/main.js",
  ])("%s needs a key with the scope read", async (path) => {
    const anonymous = await open(path, null);
    expect([anonymous.status, anonymous.headers.get("www-authenticate")?.slice(0, 5)]).toEqual([401, "Basic"]);
    const writer = await open(path, "writer");
    expect([writer.status, writer.text]).toEqual([403, expect.stringContaining("lacks the scope read")]);
  });

  test("a wrong key gets a page with its styles, and a way to give another", async () => {
    const page = await open("/decisions?ref=a", "nobody");
    expect([page.status, page.headers.get("content-type")]).toEqual([401, expect.stringContaining("text/html")]);
    expect((await open("/assets/theme.css", null)).status).toBe(200);
    const changed = await open(page.link("Use another key"));
    expect([changed.status, changed.text]).toEqual([200, expect.stringContaining("No decisions match")]);
  });

  test("changing the key refuses the one in use, and leads to no other site", async () => {
    const link = (await open("/")).link("Change key");
    expect((await open(link)).status).toBe(401);
    expect((await open(link, "clinic")).text).toContain("Key clinic");
    for (const to of ["//example.invalid/a", "/.//example.invalid/a", "https://example.invalid/a"]) {
      const headers = { authorization: `Bearer ${keyOf("shop")}` };
      const reply = await fetch(`${shop.decilog.adminUrl}/change-key?to=${to}`, { headers, redirect: "manual" });
      expect(reply.headers.get("location")).toMatch(/^\/\w/);
    }
  });

  test("no view shows a key anything of another project", async () => {
    const views = ["/", "/decisions", "/decisions?tag=region%3Deu", `/questions/${fraud.id}`, "/compare"];
    for (const path of [...views, "/failures", "/review", "/compare/fraud", `/decisions/${shop.calls.sure[0].id()}`]) {
      expect((await open(path)).html).not.toMatch(/clinic|diagnosis|patient/);
    }
    for (const path of views) {
      const { html } = await open(path, "clinic");
      expect(html).toContain("clinic-2");
      expect(html).not.toMatch(/shop|team|jev-1|order-/);
    }
  });

  test("another project's question or decision looks like one that does not exist", async () => {
    const { id } = shop.calls.clinic[0];
    for (const [theirs, absent] of [
      [`/questions/${diagnosis.id}`, `/questions/q_${"0".repeat(32)}`],
      [`/decisions/${id()}`, `/decisions/${id(9)}`],
    ]) {
      expect((await open(theirs, "clinic")).status).toBe(200);
      expect(await open(theirs)).toMatchObject({ status: 404, html: (await open(absent)).html });
    }
  });

  test("the address cannot widen a key's project", async () => {
    expect((await open("/decisions?project=clinic")).status).toBe(403);
  });

  test("upstream errors are those of the key's project, in the period chosen", async () => {
    shop.mock.configure({ errorRate: 1, errorStatus: 429 });
    await Promise.all([1, 2].map(() => shop.ask("turned-away")));
    const errors = async (path, key?) => (await open(path, key)).rows("Upstream errors");
    await expect.poll(() => errors("/")).toEqual(["mock 429 Too Many Requests 2"]);
    expect(await errors("/?period=30d")).toEqual(["mock timeout 7", "mock 429 Too Many Requests 2"]);
    expect((await open("/?period=30d")).text).toContain("Upstream errors 9 ");
    expect((await open("/failures?period=30d")).text).toMatch(/turned-away .* The overview also counts 7 failures/);
    expect((await open("/failures?period=30d", "clinic")).text).not.toMatch(/turned-away|Too Many|also counts/);
    const { text } = await open("/", "clinic");
    expect(text).toContain("Upstream errors 0 ");
    expect(text).not.toContain("Too Many");
  });

  test("every page, an error too, forbids inline code and caching", async () => {
    for (const path of ["/", "/decisions/7"]) {
      const { headers } = await open(path);
      expect(headers.get("content-security-policy")).toMatch(
        /^default-src 'none'; script-src 'self'; style-src 'self';/,
      );
      expect(headers.get("cache-control")).toBe("no-store");
    }
  });

  test("without keys, all projects show and the address narrows them", async () => {
    shop.decilog.writeConfig({ ...shop.settings, projects: { ...shop.settings.projects, default: {} } });
    process.kill(shop.decilog.pid, "SIGHUP");
    await expect.poll(async () => (await open("/", null)).text).toContain("Calls 1,064");
    expect((await open("/?project=clinic", null)).text).toContain("Calls 2 ");
  });
});

test("with the database down, the page says so", async ({ onTestFinished }) => {
  const upstreams = { mock: { url: shop.mock.url, format: "systemone" } };
  const decilog = await startDecilog({ databaseUrl: NO_DATABASE, config: { upstreams } });
  onTestFinished(() => decilog.stop());
  const page = await readPage(decilog.adminUrl);
  expect([page.status, page.headers.get("retry-after")]).toEqual([503, "5"]);
  expect(page.headers.get("content-type")).toContain("text/html");
  expect(page.text).toMatch(/The database is unavailable .* Calls are still forwarded/);
});
