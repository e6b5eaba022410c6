import { once } from "node:events";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { createDatabase, hasPostgres, query } from "../support/postgres.js";
import { call, rawClient } from "../support/wire.js";
import { killProxy } from "./faults.js";
import { createRig } from "./rig.js";
import { until } from "./traffic.js";

const state = "The parcel is late, and the customer has asked twice.";
const questions = { late: { type: "noul", instructions: "Is it late?" } };
const ask = { model: "jev-1.14.0", state, questions };
const messages = [
  { role: "system", content: "Answer in one line." },
  { role: "user", content: state },
];
const luna = { model: "gpt-6-luna" };
const contents = [{ role: "user", parts: [{ text: state }] }];

/** A path, a body and headers, for every kind of call that an app makes. */
const CALLS = [
  ["/typesafe/v1/systemone", ask],
  ["/typesafe/v1/systemone", gzipSync(JSON.stringify(ask)), { "content-encoding": "gzip" }],
  ["/typesafe/v1/systemone", { ...ask, state: state.repeat(5000) }],
  ["/openrouter/alpha/decisions", ask],
  ["/openai/v1/decisions", { ...luna, input: state, questions: [{ type: "predicate", instructions: "Is it late?" }] }],
  ["/openai/v1/chat/completions", { ...luna, messages }],
  ["/openai/v1/chat/completions", { ...luna, messages, service_tier: "flex" }],
  ["/openai/v1/chat/completions", { ...luna, messages, stream: true, stream_options: { include_usage: true } }],
  ["/openai/v1/responses", { ...luna, instructions: "Be brief.", input: state }],
  ["/openai/v1/responses", { ...luna, input: state, stream: true }],
  ["/openai/v1/embeddings", { model: "text-embedding-3-small", input: [state, state] }],
  ["/openai/v1/files", {}],
  ["/anthropic/v1/messages", { model: "house", system: "Be brief.", messages: messages.slice(1) }],
  ["/anthropic/v1/messages", { model: "house", messages: messages.slice(1), stream: true }],
  ["/anthropic/v1/messages/count_tokens", { model: "house", messages: messages.slice(1) }],
  ["/gemini/v1beta/decisions", { model: "gemini-decision-1", input: state, questions }],
  ["/gemini/v1beta/models/gemini-2.5-flash:streamGenerateContent?alt=sse", { contents }],
  ["/vercel/v1/evaluate", { state, questions: { late: { type: "boolean", instructions: "Is it late?" } } }],
  ["/cloudflare/client/v4/accounts/a/ai/run/@cf/cloudflare/clef", { state, questions }],
  [
    "/iryx/v1/decide",
    { model: "iryx-1", context: state, decisions: { late: { kind: "check", prompt: "Is it late?" } } },
  ],
  ["/reax/v1/decide", { ...ask, model: "default" }],
  ["/ollama/api/chat", { model: "llama", messages }],
  ["/ollama/api/generate", { model: "llama" }],
  ["/ollama/api/embed", { model: "embed", input: state }],
  ["/ollama/api/pull", { model: "llama" }],
  ["/typesafe/no/such/route", ask],
];

/** Only models that no vendor lists are given a price. */
function upstreamsAt(url) {
  const presets = ["typesafe", "openrouter", "openai", "gemini", "vercel", "cloudflare"];
  return {
    ...Object.fromEntries(presets.map((name) => [name, { url }])),
    anthropic: { url, prices: { house: { input: 3, cached_input: 0.3, output: 15 } } },
    ollama: { url, prices: { llama: { input: 0, output: 0 }, embed: { input: 0 } } },
    iryx: { url, format: "iryx", prices: { "iryx-1": { per_decision: 0.0001 } } },
    reax: { url, format: "reax", prices: { default: { input: 0.05 } } },
  };
}

test.skipIf(!hasPostgres)(
  "a mixed run with faults and a kill gives the mock's own bill, and as many failures as it served",
  async ({ onTestFinished }) => {
    const created = await createDatabase();
    const config = {};
    const rig = await createRig({ created, config });
    onTestFinished(() => rig.close().then(created.drop));
    const { mock, relay } = rig;
    config.upstreams = upstreamsAt(mock.url);
    await rig.start();

    const received = [];
    /** With a status, every call fails with it: a share would fall on other calls in each run. */
    async function sendAll(errorStatus) {
      mock.configure({ errorRate: errorStatus ? 1 : 0, errorStatus });
      const sending = CALLS.map(async ([path, sent, headers]) => {
        const body = Buffer.isBuffer(sent) ? sent : JSON.stringify(sent);
        const reply = await call(rig.decilog.url, path, { body, headers: { ...headers, "x-trimset-tags": "team=a" } });
        if (reply.status >= 400) received.push(reply.headers["x-trimset-request-id"]);
      });
      await Promise.all(sending);
    }
    async function leaveEarly() {
      mock.configure({ errorRate: 0, latencyMs: 50 });
      const client = rawClient(rig.decilog.url).post(CALLS[0][0], JSON.stringify(ask), "X-Trimset-Tags: team=a\r\n");
      await once(mock.server, "request");
      client.socket.destroy();
      await until(async () => (await rig.decilog.metric("calls_in_flight")) === 0, "the call to end");
      mock.configure({ latencyMs: 0 });
    }

    await sendAll();
    await rig.drained();
    await sendAll(429);
    relay.refuse();
    await sendAll(200);
    await leaveEarly();
    await sendAll();
    await sendAll(503);
    await killProxy(rig);
    await sendAll();
    relay.heal();
    await rig.drained();

    const [totals] = await query(
      created.url,
      `select count(*)::int as calls, sum(cost_usd)::float8 as usd,
         sum(input_tokens)::int as "inputTokens", sum(output_tokens)::int as "outputTokens",
         (select count(*)::int from decilog.decisions) as decisions,
         (select count(*)::int from decilog.failures where tags ->> 'team' = 'a') as failures
       from decilog.requests where tags ->> 'team' = 'a'`,
    );
    const bill = mock.bill();
    expect(totals).toEqual({ ...bill, usd: expect.closeTo(bill.usd, 9) });

    const failures = await query(created.url, "select request_id, reason from decilog.failures");
    const idsFor = (wanted) => failures.filter(({ reason }) => reason === wanted).map((row) => row.request_id);
    expect(idsFor("status").sort()).toEqual(received.sort());
    expect(Math.min(idsFor("status").length, idsFor("in_body").length)).toBeGreaterThan(3);
    const unpriced = await query(created.url, "select request_id from decilog.requests where cost_usd is null");
    expect(idsFor("in_body")).toEqual(expect.arrayContaining(unpriced.map((row) => row.request_id)));
  },
);
