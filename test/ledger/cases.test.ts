import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { startStack } from "../clients/support.js";
import { PATIENCE_MS } from "../support/patience.js";
import { answering, call, startScriptedUpstream } from "../support/wire.js";
import { SIBLINGS } from "./siblings.js";

const cases = [...JSON.parse(readFileSync(new URL("cases.json", import.meta.url), "utf8")), ...SIBLINGS];
const textOf = (body) => (typeof body === "string" ? body : JSON.stringify(body));

const replies = new Map();
let upstream, stack, stored;
beforeAll(async () => {
  upstream = await startScriptedUpstream();
  const upstreams = cases.map(({ upstream: settings, reply, reply_headers, status }, index) => {
    const path = upstream.on(answering(textOf(reply), reply_headers, status));
    return [`u${index}`, { ...settings, url: upstream.url + path }];
  });
  stack = await startStack({ upstreams: Object.fromEntries(upstreams) });
  for (const [index, { name, path, request, request_headers }] of cases.entries()) {
    const headers = { ...request_headers, "x-trimset-external-ref": name };
    replies.set(name, await call(stack.url, `/u${index}${path}`, { body: textOf(request), headers }));
  }
  await vi.waitUntil(async () => (await stack.metric("spool_bytes")) === 0, { timeout: PATIENCE_MS });
  const rowsOf = async (view, order) =>
    (await stack.sql(`select to_json(v) from ${view} v order by ${order}`)).map((row) => row.to_json);
  stored = {
    requests: await rowsOf("requests", "ts"),
    failures: await rowsOf("failures", "ts"),
    answers: await rowsOf("answers", "decision_id"),
  };
});
afterAll(async () => {
  upstream.close();
  await stack?.close();
});

const nearly = (row) =>
  Object.fromEntries(
    Object.entries(row).map(([key, value]) => [key, typeof value === "number" ? expect.closeTo(value, 12) : value]),
  );

test.each(cases.map((each) => [each.name, each]))("%s", (name, { reply, row, answers, failure }) => {
  const own = (rows) => rows.filter(({ external_ref }) => external_ref === name);
  const { text, headers } = replies.get(name);
  expect(text).toBe(textOf(reply));
  expect(own(stored.requests)).toMatchObject(row ? [nearly(row)] : []);
  expect(own(stored.failures)).toMatchObject(failure ? [failure] : []);
  if (answers) expect(own(stored.answers).map(({ answer }) => answer)).toEqual(answers);
  for (const { request_id } of [...own(stored.requests), ...own(stored.failures)]) {
    expect(headers["x-trimset-request-id"] ?? headers["x-trimset-decision-id"]).toContain(request_id.slice(0, 32));
  }
});

test("Prometheus counts the same errors inside a 200, and the same unread calls", async () => {
  const inBody = stored.failures.filter(({ reason }) => reason === "in_body");
  expect(await stack.metric("upstream_errors_total", { reason: "in_body" })).toBe(inBody.length);
  expect(await stack.metric("requests_unrecorded_total")).toBe(stored.requests.filter(({ unread }) => unread).length);
});
