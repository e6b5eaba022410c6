import { gzipSync } from "node:zlib";
import { afterEach, beforeEach, expect, test } from "vitest";
import { startMock } from "../../src/mock/server.js";
import { runCli, spawnCli } from "../support/decilog.js";

let mock;
beforeEach(async () => {
  mock = await startMock();
});
afterEach(() => mock.close());

const questions = {
  urgent: { type: "noul", instructions: "Is it urgent?" },
  team: { type: "choice", instructions: "Which team?", criteria: { billing: null, tech: null } },
  mood: { type: "score", instructions: "How upset?", criteria: ["calm", "annoyed", "angry"] },
};
const call = { model: "jev-latest", state: "The parcel is late.", questions };

const post = (path, body, init = {}) => fetch(mock.url + path, { method: "POST", body: JSON.stringify(body), ...init });
const answersTo = async (body, init = {}) => (await (await post("/v1/systemone", body, init)).json()).answers;

test("answers depend on the seed and the state, and on nothing else", async () => {
  const first = await answersTo(call);
  expect(await answersTo({ ...call, state: "Another" })).not.toEqual(first);
  expect(await answersTo(call)).toEqual(first);
  mock.configure({ seed: 2 });
  expect(await answersTo(call)).not.toEqual(first);
});

test("255 options at two decimals still sum to 1", async () => {
  const criteria = Array.from({ length: 255 }, (_, index) => `option ${index}`);
  const { wide } = await answersTo({ ...call, questions: { wide: { type: "choice", criteria } } });
  expect(Object.keys(wide.probabilities)).toEqual(criteria);
  expect(Object.values(wide.probabilities).reduce((a, b) => a + b)).toBeCloseTo(1, 9);
});

test("compressed and multipart requests get the plain request's answers", async () => {
  const form = new FormData();
  form.append("request", JSON.stringify(call));
  const gzip = { body: gzipSync(JSON.stringify(call)), headers: { "content-encoding": "gzip" } };
  expect(await answersTo(null, { body: form })).toEqual(await answersTo(call));
  expect(await answersTo(null, gzip)).toEqual(await answersTo(call));
});

test("a hook supplies probabilities or leaves a question out", async () => {
  mock.configure({ answer: ({ name }) => ({ team: [0.2, 0.8], mood: "refusal" })[name] });
  const answers = await answersTo(call);
  expect(Object.keys(answers)).toEqual(["urgent", "team"]);
  expect(answers.team).toMatchObject({ choice: "tech", probabilities: { billing: 0.2, tech: 0.8 } });
});

test.each([
  ["/v1/systemone", "jev-latest", "jev-1.14.0", "x-typesafe-request-id"],
  ["/alpha/decisions", "typesafe/jev", "typesafe/jev-1.13-20260917", "x-generation-id"],
  ["/ollaya/v1/systemone", "laya", "laya:en", "content-type"],
  ["/ollama/v1/systemone", "jev-latest", "jev-latest", "content-type"],
])("%s serves %s as %s", async (path, model, served, header) => {
  const response = await post(path, { ...call, model });
  expect(response.headers.has(header)).toBe(true);
  expect((await response.json()).model).toBe(served);
  mock.configure({ model: "next" });
  expect((await (await post(path, { ...call, model })).json()).model).toBe("next");
});

test("about the set share of calls fail, and only the others are billed", async () => {
  mock.configure({ errorRate: 0.3, errorStatus: 429 });
  const replies = [];
  for (let count = 0; count < 100; count++) replies.push(await post("/v1/systemone", call));
  const failed = replies.filter((reply) => reply.status === 429);
  expect(Math.abs(failed.length - 30)).toBeLessThan(12);
  expect(failed[0].headers.get("retry-after")).toBe("1");
  expect(mock.bill()).toMatchObject({ calls: 100 - failed.length, decisions: 3 * (100 - failed.length) });
});

test("the same calls fail in whatever order they arrive", async ({ onTestFinished }) => {
  const states = Array.from({ length: 30 }, (_, index) => `ticket ${index}`);
  async function failedAmong(order) {
    const own = await startMock({ errorRate: 0.5 });
    onTestFinished(() => own.close());
    const send = (state) => fetch(`${own.url}/v1/systemone`, { method: "POST", body: JSON.stringify({ state }) });
    const replies = await Promise.all(order.map(send));
    return order.filter((_, index) => !replies[index].ok).sort();
  }
  const failed = await failedAmong(states);
  expect(Math.abs(failed.length - 15)).toBeLessThan(8);
  expect(await failedAmong(states.toReversed())).toEqual(failed);
});

test("it waits as long as it is told", async () => {
  mock.configure({ latencyMs: 100 });
  const start = performance.now();
  await post("/v1/systemone", call);
  expect(performance.now() - start).toBeGreaterThan(95);
});

test("Iryx refuses a chunked upload in its own error shape", async () => {
  const body = new Blob([JSON.stringify({ context: "x", decisions: { a: { kind: "check", prompt: "x" } } })]).stream();
  const response = await post("/v1/decide", null, { body, duplex: "half" });
  expect(response.status).toBe(411);
  expect(await response.json()).toMatchObject({
    error: { type: "length_required" },
    id: expect.stringMatching(/^req_/),
  });
});

test("a bad call is told what is wrong", async () => {
  expect(await (await post("/v1/systemone", null, { body: "{" })).json()).toEqual({ detail: "the body is not JSON" });
  const empty = await post("/v1/systemone", { ...call, questions: { a: { type: "choice", criteria: {} } } });
  expect(await empty.json()).toEqual({ detail: "questions.a.criteria must not be empty" });
  expect((await post("/nowhere", call)).status).toBe(404);
});

test("the command prints its address and obeys its flags", async ({ onTestFinished }) => {
  const { child, printed } = spawnCli(["mock", "--port", "0", "--model", "jev-2"]);
  onTestFinished(() => child.kill());
  await expect.poll(() => printed.stdout).toContain("decilog serve --upstream");
  const url = /http:\S+\d/.exec(printed.stdout)[0];
  const reply = await fetch(`${url}/v1/systemone`, { method: "POST", body: JSON.stringify(call) });
  expect((await reply.json()).model).toBe("jev-2");
});

test("the command names a port in use and a bad share in one line", async () => {
  const taken = await runCli(["mock", "--port", new URL(mock.url).port]);
  expect(taken).toMatchObject({ code: 1, stderr: expect.stringMatching(/^decilog: .*EADDRINUSE.*--port\n$/) });
  expect((await runCli(["mock", "--error-rate", "5"])).stderr).toContain("between 0 and 1");
});
