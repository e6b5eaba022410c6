import { generateKeyPairSync, hash, sign, verify } from "node:crypto";
import Anthropic from "@anthropic-ai/sdk";
import canonicalize from "canonicalize";
import OpenAI from "openai";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { startMock } from "../../src/mock/server.js";
import { startStack, withBill, withRef } from "./support.js";

const caller = generateKeyPairSync("ed25519");

let mock, stack;
beforeAll(async () => {
  mock = await startMock();
  const { url } = mock;
  stack = await startStack({
    upstreams: {
      iryx: { url, format: "iryx", prices: { "iryx-1": { per_decision: 0.0001 } } },
      reax: { url, format: "reax", prices: { triage: { input: 0.05 } } },
      reef: { url, format: "chat", prices: { big: { input: 3, cached_input: 0.3, output: 15 } } },
      ollaya: { url: `${url}/ollaya` },
    },
  });
});
afterEach(() => mock.configure({ reaxCallerKey: undefined, reaxVersion: 1, eventGapMs: 0, model: undefined }));
afterAll(async () => {
  await stack?.close();
  await mock.close();
});

const post = (path, body, headers = {}) =>
  fetch(stack.url + path, { method: "POST", headers, body: typeof body === "string" ? body : JSON.stringify(body) });

/** Runs a call, and checks that its row costs what the mock billed. */
async function billedAs(ref, call) {
  const { result, bill } = await withBill(mock, call);
  const request = await stack.requestOf(ref);
  expect(request.cost_usd / bill.usd).toBeCloseTo(1, 9);
  return { result, request };
}

test("Iryx, which refuses chunked uploads, answers all three kinds for a call that names no model", async () => {
  const decisions = {
    crew: { kind: "pick", prompt: "Who goes?", options: { mechanic: "moving parts", electric: "power" } },
    door: { kind: "pick", prompt: "Which door?", options: ["north", "south"] },
    now: { kind: "check", prompt: "Someone is trapped" },
    risk: { kind: "scale", prompt: "Risk", levels: ["low", "some", "high"] },
  };
  const body = { context: { note: "The lift is stuck. ".repeat(20_000) }, decisions };
  const { result: response, request } = await billedAs("iryx", () => post("/iryx/v1/decide", body, withRef("iryx")));
  const { results } = await response.json();
  expect(await stack.decisionsOf("iryx", 4)).toMatchObject([
    { type: "choice", probabilities: Object.values(results.crew.spectrum), model_requested: "iryx-1" },
    { type: "choice", probabilities: Object.values(results.door.spectrum) },
    { type: "noul", probabilities: [results.now.value] },
    { type: "score", probabilities: Object.values(results.risk.spectrum) },
  ]);
  expect(request).toMatchObject({ billed_decisions: 4, upstream_request_id: response.headers.get("x-request-id") });
});

describe("REAX", () => {
  const signed = (document) => ({
    ...document,
    signature: sign(null, Buffer.from(canonicalize(document)), caller.privateKey).toString("hex"),
  });
  const request = {
    protocol_version: "1",
    request_id: "r-7",
    nonce: "bm9uY2U",
    model: "triage",
    state: { note: "cafe\u0301 \u2028", 10: 1.5, 9: 1e21 },
    questions: { now: { type: "noul", instructions: "Is someone trapped?" } },
  };
  const envelope = signed({ schema: "reax.request.v2", audience: "gw", caller: "shop", request });
  // Spacing that no re-encoding would keep.
  const text = `${JSON.stringify(envelope, null, 3)}\r\n`;
  function authorization(body) {
    const transport = {
      schema: "reax.transport.v1",
      body_sha256: hash("sha256", body),
      expires_at_ms: Date.now() + 60_000,
    };
    return { "Reax-Authorization": Buffer.from(JSON.stringify(signed(transport))).toString("base64url") };
  }

  test.each([
    [1, "triage@r1"],
    [2, `triage@${hash("sha256", "r1")}`],
  ])("signatures hold in both directions with response v%i", async (reaxVersion, served) => {
    mock.configure({ reaxCallerKey: caller.publicKey, reaxVersion });
    const ref = `reax-${reaxVersion}`;
    const { result } = await billedAs(ref, () =>
      post("/reax/v1/decide", text, { ...authorization(text), ...withRef(ref) }),
    );
    const { signature, ...reply } = await result.json();
    expect(verify(null, Buffer.from(canonicalize(reply)), mock.publicKey, Buffer.from(signature, "hex"))).toBe(true);
    expect(reply.request_digest).toBe(hash("sha256", canonicalize(envelope)));
    expect(await stack.decisionsOf(ref, 1)).toMatchObject([
      { model_requested: "triage", model_served: served, probabilities: [(reply.result ?? reply).answers.now.noul] },
    ]);
  });

  test("the mock does notice one changed byte, and a forged envelope", async () => {
    mock.configure({ reaxCallerKey: caller.publicKey });
    const changed = await post("/reax/v1/decide", `${text} `, authorization(text));
    expect(await changed.json()).toEqual({ detail: "Reax-Authorization was signed for other body bytes" });
    const forgery = text.replace("trapped", "waiting");
    const forged = await post("/reax/v1/decide", forgery, authorization(forgery));
    expect(await forged.json()).toEqual({ detail: "The envelope has a bad signature" });
  });

  test("a bare request is recorded too", async () => {
    await post("/reax/v1/decide", request, withRef("reax-bare"));
    expect(await stack.decisionsOf("reax-bare", 1)).toMatchObject([{ question_name: "now", format: "reax" }]);
  });
});

describe("chat through Reef", () => {
  const options = (path, ref) => ({
    baseURL: stack.url + path,
    apiKey: "k",
    maxRetries: 0,
    defaultHeaders: {
      ...withRef(ref),
      "x-reef-tag-run": "42",
      "x-reef-tag-team": "theirs",
      "X-Trimset-Tags": "team=ours",
    },
  });
  const completions = (ref) => new OpenAI(options("/reef/v1", ref)).chat.completions;
  const messages = (ref) => new Anthropic(options("/reef", ref)).messages;
  const user = { role: "user", content: "Explain the secret plan." };
  const completion = { model: "big", messages: [{ role: "system", content: "Be brief." }, user] };
  const message = { model: "big", max_tokens: 99, system: "Be brief.", messages: [user] };
  const ROW = {
    model_served: "big",
    question_count: 0,
    input_tokens: 17,
    cached_tokens: 3,
    output_tokens: 6,
    latency_ms: expect.any(Number),
    tags: { run: "42", team: "ours" },
  };

  async function eventsOf(stream) {
    const events = [];
    for await (const event of await stream) events.push(event);
    return events;
  }

  test.concurrent.each([
    ["openai", (ref) => completions(ref).create(completion)],
    ["anthropic", (ref) => messages(ref).create(message)],
  ])("a plain call from the %s client gives one row with Reef's receipt", async (ref, call) => {
    const { result, request } = await billedAs(ref, () => call(ref).withResponse());
    expect(request).toMatchObject({
      ...ROW,
      request_id: result.response.headers.get("x-trimset-request-id"),
      upstream_request_id: result.response.headers.get("x-reef-agent-record-id"),
    });
  });

  test.concurrent.each([
    [
      "openai-stream",
      (ref) => completions(ref).create({ ...completion, stream: true, stream_options: { include_usage: true } }),
    ],
    ["anthropic-stream", (ref) => messages(ref).create({ ...message, stream: true })],
  ])("an %s gives the same, with the receipt from its last event", async (ref, call) => {
    const { result: events, request } = await billedAs(ref, () => eventsOf(call(ref)));
    const words = events.map((event) => event.choices?.[0]?.delta.content ?? event.delta?.text ?? "");
    expect(words.join("")).toBe("This reply comes from the mock.");
    expect(request).toMatchObject({ ...ROW, upstream_request_id: events.at(-1).reef.agent_record_id });
  });

  test("a stream with no usage has null tokens and cost", async () => {
    await eventsOf(completions("no-usage").create({ ...completion, stream: true }));
    expect(await stack.requestOf("no-usage")).toMatchObject({
      input_tokens: null,
      output_tokens: null,
      cost_usd: null,
    });
  });

  test("an event arrives while the next is far off, and leaving then records the usage so far", async () => {
    mock.configure({ eventGapMs: 600_000 });
    for await (const event of await messages("left").create({ ...message, stream: true })) {
      expect(event.type).toBe("message_start");
      break;
    }
    expect(await stack.requestOf("left")).toMatchObject({
      input_tokens: 17,
      output_tokens: 1,
      cost_usd: null,
      delivered: false,
    });
  });

  test("count_tokens passes through", async () => {
    expect(await messages("count").countTokens({ model: "big", messages: [user] })).toEqual({ input_tokens: 14 });
  });

  test("Reef's own routes and tag headers pass through", async () => {
    let forwarded;
    mock.server.once("request", ({ headers }) => {
      forwarded = headers;
    });
    const report = await post("/reef/reef/report", { score: 1 }, { "x-reef-scenario": "s", "x-reef-tag-run": "42" });
    expect(await report.json()).toMatchObject({ scenario: "s", request_type: "report" });
    expect(forwarded["x-reef-tag-run"]).toBe("42");
    expect(await (await fetch(`${stack.url}/reef/healthz`)).json()).toEqual({ ok: true });
  });

  test("an escalation's cost stands beside the decision that caused it, and no text is kept", async () => {
    await post(
      "/ollaya/api/decide",
      { model: "laya", state: "x", questions: { hard: { type: "noul" } } },
      withRef("joined"),
    );
    await completions("joined").create(completion);
    const [row] = await stack.rows(
      1,
      `select d.question_name, r.cost_usd, r::text as whole from decisions d
       join requests r on r.external_ref = d.external_ref and r.format = 'chat'`,
    );
    expect(row.question_name).toBe("hard");
    expect(row.cost_usd).toBeGreaterThan(0);
    expect(row.whole + stack.output()).not.toMatch(/secret plan|comes from/);
  });
});

describe("Ollaya", () => {
  test("a preset's answers are recorded, with questions rebuilt from them", async () => {
    const response = await post(
      "/ollaya/api/decide",
      { model: "laya", state: "Où est mon colis ?" },
      withRef("preset"),
    );
    const rows = await stack.rows(
      3,
      "select * from decisions join questions using (question_id, type) where external_ref = 'preset' order by decision_id",
    );
    expect(rows[0]).toMatchObject({
      request_id: response.headers.get("x-trimset-request-id"),
      model_served: "laya:multilingual",
    });
    expect(rows.map((row) => row.definition)).toMatchObject([
      { instructions: { $name: "topic" }, options: [{ value: "billing" }, { value: "technical" }, { value: "other" }] },
      { instructions: { $name: "urgent" }, type: "noul" },
      {
        instructions: { $name: "frustration" },
        levels: ["calm", "annoyed", "angry"].map((description) => ({ description })),
      },
    ]);
  });

  test("a load call passes and is no error", async () => {
    const logged = stack.output();
    const response = await post("/ollaya/api/decide", { model: "laya:en", keep_alive: -1 });
    expect(await response.json()).toMatchObject({ answers: {}, done_reason: "load" });
    const metrics = await (await fetch(`${stack.adminUrl}/metrics`)).text();
    expect(metrics.match(/^decilog_requests_unrecorded_total\{upstream="ollaya".* [1-9]\d*$/gm)).toBeNull();
    expect(stack.output()).toBe(logged);
  });
});
