import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { startDecilog } from "../support/decilog.js";
import { PATIENCE_MS } from "../support/patience.js";
import { findProgram } from "../support/programs.js";
import { readPage } from "./read-page.js";

const executablePath = findProgram("chromium");

let decilog;
let decision_id;
const post = (path, body) => fetch(decilog.adminUrl + path, { method: "POST", body: JSON.stringify(body) });

beforeAll(async () => {
  const upstreams = { unused: { url: "http://127.0.0.1:1", format: "systemone" } };
  decilog = await startDecilog({ config: { upstreams, projects: { shop: { prices: { m: { input: 0.042 } } } } } });
  const reply = await post("/v1/exchanges", {
    format: "systemone",
    request: { questions: { a: { type: "noul" } } },
    response: { model: "m", answers: { a: { type: "noul", noul: 0.9 } }, usage: { input_tokens: 50 } },
  });
  [decision_id] = (await reply.json()).decision_ids;
  const isStored = async () => (await readPage(`${decilog.adminUrl}/decisions/${decision_id}`)).status === 200;
  await vi.waitUntil(isStored, { timeout: PATIENCE_MS, interval: 200 });
});
afterAll(() => decilog?.stop());

test("a decision shows outcomes from either end of time", async () => {
  const times = ["9999-12-31T23:59:59-05:00", "0001-01-01T00:00:00+01:00"];
  await post("/v1/outcomes", { outcomes: times.map((observed_at) => ({ decision_id, label: true, observed_at })) });
  const page = await readPage(`${decilog.adminUrl}/decisions/${decision_id}`);
  expect(page.rows("Outcomes received")).toHaveLength(2);
});

test.skipIf(!executablePath)("the axis has room for the cost of a single call", async () => {
  await using browser = await chromium.launch({ executablePath });
  const page = await browser.newPage();
  await page.addInitScript(() => {
    const { fillText } = CanvasRenderingContext2D.prototype;
    globalThis.leftEdges = [];
    CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
      if (text.startsWith("$0.0000")) globalThis.leftEdges.push(x - this.measureText(text).width);
      fillText.call(this, text, x, y);
    };
  });
  await page.goto(decilog.adminUrl);
  await page.waitForFunction(() => globalThis.leftEdges.length > 0);
  expect(Math.min(...(await page.evaluate(() => globalThis.leftEdges)))).toBeGreaterThanOrEqual(0);
});
