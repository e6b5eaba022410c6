import { hash } from "node:crypto";
import { Hono } from "hono";
import { expect, test, vi } from "vitest";
import { createOutcomeQueue } from "../../src/analysis/outcomes/outcome-queue.js";
import { authenticate } from "../../src/api/auth.js";
import { errorReply } from "../../src/api/errors.js";
import { outcomesRoutes } from "../../src/api/outcomes.js";
import { resolveConfig } from "../../src/config/resolve.js";
import { openDatabase } from "../../src/store/connection/open.js";
import { NO_DATABASE } from "../support/decilog.js";
import { useDatabase } from "./databases.js";

const db = useDatabase();
const config = resolveConfig({
  projects: { shop: {}, bank: {} },
  keys: ["write", "read"].map((scope) => ({
    name: scope,
    project: "bank",
    scopes: [scope],
    sha256: hash("sha256", scope),
  })),
});
const outcome = (index = 0) => ({ external_ref: `r${index}`, question: "fraud", label: true });
const batch = (count) => ({ outcomes: Array.from({ length: count }, (_, index) => outcome(index)) });

async function post(body, { key = "write", database = db } = {}) {
  const app = new Hono()
    .use(authenticate(() => config))
    .route(
      "/",
      outcomesRoutes(database, () => config),
    )
    .onError((error, context) => errorReply(error, context, console));
  const reply = await app.request("/v1/outcomes", {
    method: "POST",
    headers: { authorization: `Bearer ${key}` },
    body: typeof body === "string" ? body : JSON.stringify(body),
  });
  return { status: reply.status, body: await reply.json(), retryAfter: reply.headers.get("retry-after") };
}

test("one outcome or a thousand are committed to the key's project", async () => {
  expect(await post(outcome())).toMatchObject({ status: 200, body: { stored: 1, duplicates: 0, rejected: [] } });
  expect(await post(batch(1000))).toMatchObject({ status: 200, body: { stored: 999, duplicates: 1 } });
  expect(await db.count("outcomes where project = 'bank'")).toBe(1000);
});

test("requests that share a commit each get their own reply, in their order", async () => {
  const transaction = vi.fn(db.transaction);
  const store = createOutcomeQueue({ transaction }, () => config);
  const lists = [[outcome(0)], [{}, outcome(0)], batch(1000).outcomes, [{ ...outcome(0), label: false }], [outcome(0)]];
  expect(await Promise.all(lists.map((sent) => store("bank", sent)))).toMatchObject([
    { stored: 1, duplicates: 0, rejected: [] },
    { stored: 0, duplicates: 1, rejected: [{ index: 0 }] },
    { stored: 999, duplicates: 1 },
    { stored: 1 },
    { stored: 1 },
  ]);
  expect(transaction).toHaveBeenCalledTimes(3);
});

test("an outcome that the database refuses fails only its own request", async () => {
  await db.run("alter table outcomes add constraint picky check (external_ref <> 'r1')");
  const store = createOutcomeQueue(db, () => config);
  const results = await Promise.allSettled([0, 1, 2].map((index) => store("bank", [outcome(index)])));
  await db.run("alter table outcomes drop constraint picky");
  expect(results.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
});

test("an outcome with a misspelt field is rejected by name, and its neighbour is stored", async () => {
  const misspelt = { ...outcome(1), observedAt: "2026-03-01T12:00:00Z" };
  expect(await post({ outcomes: [outcome(), misspelt] })).toMatchObject({
    status: 207,
    body: { stored: 1, rejected: [{ index: 1, message: 'unknown field "observedAt"' }] },
  });
});

test("any rejection makes it 207", async () => {
  expect(await post({ outcomes: [outcome(), {}] })).toMatchObject({
    status: 207,
    body: { stored: 1, rejected: [{ index: 1 }] },
  });
});

test.each([
  [400, "not JSON", "{"],
  [400, "one outcome or", [outcome()]],
  [400, "must be an array", { outcomes: outcome() }],
  [400, "at most 1000", batch(1001)],
])("%i: %s", async (status, cause, body) => {
  expect(await post(body)).toMatchObject({ status, body: { error: { message: expect.stringContaining(cause) } } });
  expect(await db.count("outcomes")).toBe(0);
});

test("it needs the scope write", async () => {
  expect(await post(outcome(), { key: "read" })).toMatchObject({ status: 403 });
});

test("it is 503 with Retry-After while the database is down", async () => {
  const database = openDatabase({ databaseUrl: NO_DATABASE });
  expect(await post(outcome(), { database })).toMatchObject({
    status: 503,
    retryAfter: expect.stringMatching(/^\d+$/),
  });
  await database.close();
});
