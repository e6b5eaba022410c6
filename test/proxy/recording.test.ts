import { once } from "node:events";
import { request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { constants, createGzip, createUnzip } from "node:zlib";
import { describe, expect, test } from "vitest";
import { millisecondOf } from "../../src/record/ids.js";
import { ANSWER, ASK, answering, call, rawClient } from "../support/wire.js";
import { useProxy } from "./harness.js";

const rig = useProxy((url) => ({
  upstreams: { up: { url, format: "systemone" }, talk: { url, format: "chat" }, odd: { url, format: "systemone" } },
  projects: { default: { upstream: "up" } },
}));
const recordWith = async (headers, path = "/x") => rig.record((await call(rig.url, path, { headers })).ids[0]);
const utf8 = (text) => Buffer.from(text).toString("latin1");

describe("tags and references", () => {
  test("are decoded", async () => {
    const tags = utf8(" team=a+b , city=K%C3%B6ln,raw=voilà,sum=1%2B1=2,empty=,__proto__=x,nul=%00,");
    const record = await recordWith({ "x-trimset-tags": tags, "x-trimset-external-ref": utf8("größe 1+%41") });
    expect(Object.entries(record.tags).join(" ")).toBe(
      "team,a b city,Köln raw,voilà sum,1+1=2 empty, __proto__,x nul,\ufffd",
    );
    expect(record.external_ref).toBe("größe 1+%41");
  });

  test("that are bad are dropped alone, counted and logged", async () => {
    const dropped = (kind) => rig.proxy.metric("request_metadata_dropped_total", { kind });
    const before = await dropped("tag");
    const longest = "%F0%9F%93%A6".repeat(256);
    const tags = `good=${longest},no-value,bad key=1,long=${"x".repeat(257)},escape=%zz,${"k".repeat(65)}=1`;
    const record = await recordWith({ "x-trimset-tags": tags, "x-trimset-external-ref": "r".repeat(257) });
    expect([record.tags, record.external_ref, record.decisions.length]).toEqual([
      { good: "📦".repeat(256) },
      undefined,
      1,
    ]);
    expect([(await dropped("tag")) - before, await dropped("external_ref")]).toEqual([5, 1]);
    await expect.poll(rig.proxy.output).toContain("a tag's key must be");
  });

  test("stop at 20", async () => {
    const pairs = Array.from({ length: 22 }, (_, index) => `k${index}=v`);
    expect(Object.keys((await recordWith({ "x-trimset-tags": pairs.join() })).tags)).toHaveLength(20);
  });
});

describe("a body that cannot be read", () => {
  const unread = (reason) => rig.proxy.metric("requests_unrecorded_total", { reason });

  test("is forwarded, counted, and logged once with its cause", async () => {
    const headers = { "content-encoding": "snappy" };
    for (const _ of [1, 2]) expect(await call(rig.url, "/odd/x", { headers })).toMatchObject({ text: ANSWER });
    expect(await rig.proxy.metric("requests_unrecorded_total", { upstream: "odd", reason: "bad_encoding" })).toBe(2);
    expect(rig.proxy.output().match(/"odd".*missing from its row: .*(gzip|ncoding)/g)).toHaveLength(1);
  });

  test("in a reply is forwarded and counted", async () => {
    const before = await unread("unreadable_reply");
    expect((await call(rig.url, rig.on(answering("<html>")))).text).toBe("<html>");
    expect(await unread("unreadable_reply")).toBe(before + 1);
  });

  test("is not what an app's other POSTs are", async () => {
    const path = rig.on(answering('{"model":"m","message":{},"done":true,"eval_count":3}'));
    const { headers } = await call(rig.url, path, { body: '{"model":"m","messages":[]}' });
    expect(rig.record(headers["x-trimset-request-id"])).toMatchObject({ kind: "chat", output_tokens: 3 });
    expect(rig.record(headers["x-trimset-request-id"])).not.toHaveProperty("unread");
  });
});

test("a call is counted by model, with its tokens, and keeps the upstream's id", async () => {
  const answer = ANSWER.replace("jev-1.13.0", 'odd \\"model\\"');
  const record = await recordWith({}, rig.on(answering(answer, { "X-TypeSafe-Request-Id": "req_1" })));
  expect(record.upstream_request_id).toBe("req_1");
  const model = 'odd \\"model\\"';
  expect(await rig.proxy.metric("decisions_total", { model, question_type: "noul" })).toBe(1);
  expect(await rig.proxy.metric("tokens_total", { model, kind: "input" })).toBe(100);
  expect(await rig.proxy.metric("requests_unpriced_total", { model })).toBe(1);
});

describe("a chat stream", () => {
  const CHAT = '{"model":"m","messages":[],"stream":true}';
  const USAGE = 'data: {"model":"big","usage":{"prompt_tokens":7,"completion_tokens":3}}\n\n';

  /** Opens a stream that the test writes, and gives both of its ends. */
  async function openStream(headers = {}, replyHeaders = {}) {
    let upstream;
    const path = rig.on((_, response) => {
      upstream = response.writeHead(200, { "Content-Type": "text/event-stream", ...replyHeaders });
      upstream.flushHeaders();
    });
    const [reply] = await once(request(`${rig.url}/talk${path}`, { method: "POST", headers }).end(CHAT), "response");
    return {
      upstream,
      reply: reply.on("error", () => {}),
      record: () => rig.record(reply.headers["x-trimset-request-id"]),
    };
  }

  test.each(["identity", "gzip"])("in %s is on disk before its last event arrives", async (encoding) => {
    const { upstream, reply, record } = await openStream({}, { "Content-Encoding": encoding });
    const [writing, reading] =
      encoding === "gzip"
        ? [createGzip({ flush: constants.Z_SYNC_FLUSH }), reply.pipe(createUnzip())]
        : [upstream, reply];
    if (writing !== upstream) writing.pipe(upstream);
    writing.write(USAGE);
    await once(reading, "data");
    expect(record()).toBeUndefined();
    writing.write("data: [DONE]\n\n");
    await once(reading, "data");
    expect(record()).toMatchObject({ model_served: "big", input_tokens: 7, delivered: true, question_count: 0 });
    writing.end();
    await once(reading, "end");
  });

  test("whose client leaves is cancelled, and recorded with the usage so far", async () => {
    const { upstream, reply, record } = await openStream();
    upstream.write(USAGE);
    await once(reply, "data");
    reply.destroy();
    await once(upstream, "close");
    await expect.poll(record).toMatchObject({ output_tokens: 3, delivered: false });
  });

  test("with an event too long to hold still gives its usage", async () => {
    const { upstream, reply, record } = await openStream();
    upstream.end(`data: "${"x".repeat(6 << 20)}"\n\n${USAGE}`);
    await once(reply.resume(), "end");
    expect(record().input_tokens).toBe(7);
  });

  test("that claims a compression it does not have still passes", async () => {
    const { upstream, reply, record } = await openStream({}, { "Content-Encoding": "gzip" });
    upstream.write(USAGE);
    await sleep(20);
    upstream.end(USAGE);
    expect((await reply.toArray()).join("")).toBe(USAGE + USAGE);
    expect(record().input_tokens).toBeUndefined();
  });

  test("takes Reef's tags, and X-Trimset-Tags wins a clash", async () => {
    const { upstream, reply, record } = await openStream({
      "x-reef-tag-a": "reef",
      "x-reef-tag-b": "1+1",
      "x-trimset-tags": "a=own",
    });
    upstream.end();
    await once(reply.resume(), "end");
    expect(record().tags).toEqual({ a: "own", b: "1+1" });
    expect(upstream.req.headers["x-reef-tag-a"]).toBe("reef");
  });
});

describe("POST /v1/exchanges", () => {
  const YEAR_MS = 365 * 86_400_000;
  const good = { format: "systemone", request: JSON.parse(ASK), response: JSON.parse(ANSWER) };
  const post = async (fields) => {
    const { status, text } = await call(rig.proxy.adminUrl, "/v1/exchanges", {
      body: JSON.stringify({ ...good, ...fields }),
    });
    return { status, ...JSON.parse(text) };
  };

  test("is spooled before its reply, as the proxy would have recorded it", async () => {
    const { status, request_id, decision_ids } = await post({
      latency_ms: 4,
      tags: { a: "b", "bad key": "c" },
      external_ref: "r",
    });
    const { decisions, state_hash } = await recordWith({});
    expect([status, decision_ids]).toEqual([202, [request_id.replace(/0$/, "1")]]);
    expect(rig.record(request_id)).toMatchObject({
      upstream: "in-process",
      decisions,
      state_hash,
      latency_ms: 4,
      external_ref: "r",
    });
    expect(rig.record(request_id).tags).toEqual({ a: "b" });
  });

  test("may say when it was made, and whose prices apply", async () => {
    const ts = new Date(Date.now() - 9 * YEAR_MS).toISOString();
    const { request_id } = await post({ ts, upstream: "up" });
    expect(millisecondOf(request_id)).toBe(Date.parse(ts));
    expect(rig.record(request_id)).toMatchObject({ upstream: "up", received_at: expect.any(String) });
  });

  test("takes bare answers, even to a question named answers", async () => {
    const request = { state: "s", questions: { answers: { type: "noul" } } };
    const { request_id } = await post({
      request,
      response: { answers: { type: "noul", noul: 1 } },
      model: "org/repo@abc",
    });
    expect(rig.record(request_id)).toMatchObject({
      model_served: "org/repo@abc",
      model_alias: "org/repo",
      decisions: [expect.anything()],
    });
  });

  test.each([
    [{ format: "x" }, "format"],
    [{ request: undefined }, "request"],
    [{ request: { questions: [{}] } }, "request"],
    [{ response: { nothing: 1 } }, "response"],
    [{ response: good.response.answers }, "model"],
    [{ latency_ms: "3" }, "latency_ms"],
    [{ tags: ["a"] }, "tags"],
    [{ externalRef: "r" }, "externalRef"],
    [{ request_id: "0193f0a2-7c4e-7b1a-9d2e-5f6a7b8c9d0e" }, "request_id"],
    [{ request_id: "7193f0a2-7c4e-7b1a-9d2e-5f6a7b8c0000" }, "request_id"],
    [{ request_id: "0093f0a2-7c4e-7b1a-9d2e-5f6a7b8c0000" }, "request_id"],
    [{ ts: "2015-01-01T00:00:00Z" }, "ts"],
    [{ upstream: "nobody" }, "upstream"],
  ])("%j gets 400 at %s", async (fields, path) => {
    expect(await post(fields)).toEqual({
      status: 400,
      error: { code: "invalid_request", message: expect.stringMatching(`^${path}: `) },
    });
  });

  test("past the body limit gets 413 before the upload", async () => {
    await rawClient(rig.proxy.adminUrl)
      .send("POST /v1/exchanges HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000000\r\n\r\n")
      .until("proxy_max_body_mb");
  });
});
