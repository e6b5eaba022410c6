import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { NO_DATABASE, startDecilog } from "../support/decilog.js";
import { ANSWER, ASK, answering, bodyOf, call, rawClient, spooled } from "../support/wire.js";
import { useProxy } from "./harness.js";

const prices = { "jev-1.13.0": { input: 10_000, output: 0 }, big: { input: 10_000, output: 0 } };
const rig = useProxy((url) => ({
  upstreams: {
    up: { url, format: "systemone", prices },
    quiet: { url, format: "systemone" },
    hasty: { url, format: "systemone", timeout_s: 0.2 },
    closed: { url: "http://127.0.0.1:1", format: "systemone" },
  },
}));
const CHAT = '{"model":"big","messages":[{"role":"user","content":"Hello"}]}';

let lastReference = 0;
/** Headers that tag a call, and the way to find every record that it left. */
function marked(dataDir = rig.proxy.dataDir) {
  const reference = `call-${++lastReference}`;
  return {
    reference,
    headers: { "x-trimset-external-ref": reference, "x-trimset-tags": "team=risk" },
    raw: `X-Trimset-External-Ref: ${reference}\r\n`,
    records: () => spooled(dataDir).filter((record) => record.external_ref === reference),
  };
}

async function send(path, { body, headers } = {}) {
  const mark = marked();
  const reply = await call(rig.url, path, { body, headers: { ...headers, ...mark.headers } });
  const id = reply.headers["x-trimset-request-id"] ?? reply.ids?.[0].replace(/....$/, "0000");
  return { reply, id, records: mark.records() };
}

/** A path whose call waits for the test, once its upload is in. */
function held() {
  const path = rig.on(async (request, response) => {
    await bodyOf(request);
    rig.upstream.server.emit(path, response);
  });
  return { path, reached: once(rig.upstream.server, path).then(([response]) => response) };
}

describe("a POST that is answered has one row, whose id is in the reply", () => {
  test.each([
    ["NaN", { body: ASK.replace('"The parcel is late."', '{"score": NaN}') }, undefined],
    ["a raw tab", { body: ASK.replace("parcel is", "parcel\tis") }, undefined],
    ["an unknown encoding", { headers: { "content-encoding": "snappy" } }, "bad_encoding"],
    ["broken JSON", { body: ASK.slice(0, -9), headers: { "content-type": "application/json" } }, "invalid_json"],
  ])("with its cost, for a request with %s", async (_, options, unread) => {
    const { reply, id, records } = await send("/up/v1/systemone", options);
    expect(reply.text).toBe(ANSWER);
    expect(records).toMatchObject([{ request_id: id, kind: "decision", cost_usd: 1, tags: { team: "risk" } }]);
    expect(records[0].unread).toBe(unread);
  });

  test.each([
    ["no body either way", "", answering("", {}, 204)],
    ["audio for an answer", '{"model":"tts","input":"Hello"}', answering("RIFF", { "Content-Type": "audio/wav" })],
    ["a page for an answer", ASK, answering("<html>")],
  ])("with no cost, for %s", async (_, body, handler) => {
    const { id, records } = await send(`/up${rig.on(handler)}`, { body });
    expect(records).toMatchObject([{ request_id: id, kind: expect.any(String) }]);
    expect(records[0]).not.toHaveProperty("cost_usd");
  });

  test("even if the answer comes before the upload ends", async () => {
    const mark = marked();
    const path = rig.on((_, response) => response.end(ANSWER));
    const head = `POST /up${path} HTTP/1.1\r\nHost: localhost\r\n${mark.raw}Content-Length: 999\r\n\r\n{`;
    const client = rawClient(rig.url).send(head);
    const received = await client.until(ANSWER);
    client.socket.destroy();
    expect(mark.records()).toMatchObject([{ unread: "early_reply", cost_usd: 1 }]);
    expect(received).toContain(`X-Trimset-Request-Id: ${mark.records()[0].request_id}`);
  });
});

test.each([
  ["a count of tokens", () => "/up/v1/messages/count_tokens"],
  ["a redirect", () => `/up${rig.on(answering("", { Location: "/elsewhere" }, 307))}`],
])("%s has no row and no id", async (_, path) => {
  expect(await send(path(), { body: CHAT })).toMatchObject({ id: undefined, records: [] });
});

describe("a POST that fails has one failure, whose id is in the reply", () => {
  const failing = (status, headers) => `/up${rig.on(answering('{"detail":"private words"}', headers, status))}`;

  test.each([
    ["status", 429, () => failing(429, { "X-Request-Id": "theirs" })],
    ["connect", 502, () => "/closed/x"],
    ["reset", 502, () => `/up${rig.on((request) => request.socket.destroy())}`],
    ["timeout", 504, () => `/hasty${held().path}`],
  ])("for %s", async (failure_reason, status, path) => {
    const { reply, id, records } = await send(path());
    expect(reply.status).toBe(status);
    expect(records).toMatchObject([
      { request_id: id, failure_reason, failure_code: status, model_requested: "jev-latest", tags: { team: "risk" } },
    ]);
    expect(Object.keys(records[0]).filter((key) => /^(kind|unread|cost_usd)$/.test(key))).toEqual([]);
    expect(records[0].upstream_request_id).toBe(status === 429 ? "theirs" : undefined);
    expect(JSON.stringify(records)).not.toContain("private words");
  });

  test("also on a path that would have been free", async () => {
    const { id, records } = await send("/closed/v1/messages/count_tokens");
    expect(records).toMatchObject([{ request_id: id, failure_reason: "connect" }]);
  });

  test.each([
    ["in_body", (response) => response.end('{"error":"no such model"}\n')],
    ["reset", (response) => response.socket.end()],
  ])("also by %s after the 200 of a free call, which stays off the bill", async (reason, fail) => {
    const path = rig.on((request, response) => {
      request.resume();
      response.writeHead(200, { "Content-Type": "application/x-ndjson" });
      response.write('{"status":"pulling manifest"}\n', () => fail(response));
    });
    const mark = marked();
    await call(rig.url, `/up${path}/api/pull`, { body: '{"model":"big"}', headers: mark.headers }).catch(() => {});
    expect(mark.records()).toMatchObject([{ failure_reason: reason }]);
    expect(mark.records()[0]).not.toHaveProperty("kind");
  });

  test.each([
    [{ "Retry-After": "7" }, 7],
    [{ "retry-after-ms": "1500" }, 1.5],
    [{ "Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT" }, 0],
    [{ "Retry-After": "soon" }, undefined],
    [{ "Retry-After": "1e99" }, undefined],
    [{}, undefined],
  ])("with %j it may be tried again after %s s", async (headers, seconds) => {
    expect((await send(failing(503, headers))).records[0].retry_after_s).toBe(seconds);
  });
});

test("an error inside a 200 is a call and a failure, in series that stood at zero before", async () => {
  const counts = () =>
    Promise.all([
      rig.proxy.metric("upstream_errors_total", { upstream: "quiet", reason: "in_body" }),
      rig.proxy.metric("requests_recorded_total", { upstream: "quiet", priced: "false" }),
      rig.proxy.metric("requests_unrecorded_total", { upstream: "quiet", reason: "bad_encoding" }),
    ]);
  expect(await counts()).toEqual([0, 0, 0]);
  const path = rig.on(answering('{"error":{"code":429,"message":"Slow down"}}'));
  const { records } = await send(`/quiet${path}`, { body: CHAT });
  expect(records).toMatchObject([{ kind: "chat", failure_reason: "in_body" }]);
  await send("/quiet/x", { headers: { "content-encoding": "snappy" } });
  expect(await counts()).toEqual([1, 2, 1]);
});

describe("a client that leaves", () => {
  test("a chat has it cancelled, and the call is a row with no cost", async () => {
    const [mark, { path, reached }] = [marked(), held()];
    const client = rawClient(rig.url).post(`/up${path}`, CHAT, mark.raw);
    const response = await reached;
    client.socket.destroy();
    await once(response, "close");
    await expect.poll(mark.records).toMatchObject([{ kind: "chat", unread: "abandoned", delivered: false }]);
    expect(Object.keys(mark.records()[0]).filter((key) => /^(failure_reason|cost_usd)$/.test(key))).toEqual([]);
  });

  test("a long reply half read still has its cost recorded", async () => {
    const mark = marked();
    const usage = '"model":"big","usage":{"prompt_tokens":100,"total_tokens":100}';
    const reply = `{"object":"list","data":[{"embedding":[${"0.25,".repeat(4 << 20)}0]}],${usage}}`;
    const client = rawClient(rig.url).post(`/up${rig.on(answering(reply))}`, '{"model":"big","input":"a"}', mark.raw);
    await once(client.socket, "data");
    client.socket.pause();
    await rig.proxy.metrics();
    client.socket.destroy();
    await expect.poll(mark.records).toMatchObject([{ kind: "embedding", cost_usd: 1, delivered: false }]);
  });

  test("in the middle of its upload leaves no row, as nothing was asked", async () => {
    const mark = marked();
    const path = rig.on((request) => rig.upstream.server.emit(path, request.resume()));
    const client = rawClient(rig.url);
    client.send(`POST /up${path} HTTP/1.1\r\nHost: localhost\r\n${mark.raw}Content-Length: 999\r\n\r\n{`);
    const [request] = await once(rig.upstream.server, path);
    client.socket.destroy();
    while (!request.destroyed) await sleep(5);
    await expect.poll(() => rig.proxy.metric("calls_in_flight")).toBe(0);
    expect(mark.records()).toEqual([]);
  });
});

test("calls that a shutdown cuts are rows and not failures, whatever they had reached", async ({ onTestFinished }) => {
  const config = { upstreams: { typesafe: { url: rig.upstream.url } }, shutdown: { calls_s: 0, drain_s: 0 } };
  const proxy = await startDecilog({ databaseUrl: NO_DATABASE, config });
  onTestFinished(() => proxy.stop());
  const calls = [ASK, ASK, ASK.padEnd(3 << 20), CHAT].map((body) => {
    const [mark, { path, reached }] = [marked(proxy.dataDir), held()];
    return { mark, reached, client: rawClient(proxy.url).post(path, body, mark.raw) };
  });
  const [, , , stream] = await Promise.all(calls.map(({ reached }) => reached));
  calls[0].client.socket.destroy();
  stream.writeHead(200, { "Content-Type": "text/event-stream" }).write('data: {"model":"big","choices":[]}\n\n');
  await calls[3].client.until("choices");

  process.kill(proxy.pid);
  await proxy.exited;
  expect(calls.map(({ mark }) => mark.records().map((row) => [row.kind, row.unread, row.failure_reason]))).toEqual(
    ["decision", "decision", "decision", "chat"].map((kind) => [[kind, "shutdown", undefined]]),
  );
});
