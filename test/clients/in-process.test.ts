import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { z } from "zod";
import { createClient } from "../../src/client/index.js";
import { startMock } from "../../src/mock/server.js";
import { freePort } from "../support/cluster.js";
import { PATIENCE_MS } from "../support/patience.js";
import { findProgram } from "../support/programs.js";
import { startStack, withRef } from "./support.js";

const python = findProgram("python3");
const KEY = "app-key";
const model = "acme/triage@abc";

let mock, stack;
beforeAll(async () => {
  mock = await startMock();
  stack = await startStack({
    upstreams: { typesafe: { url: mock.url } },
    keys: [
      { name: "app", scopes: ["proxy", "write", "metrics"], sha256: createHash("sha256").update(KEY).digest("hex") },
    ],
  });
});
afterAll(async () => {
  await stack?.close();
  await mock.close();
});

const request = {
  state: { ticket: "I was charged twice." },
  questions: {
    team: { type: "choice", instructions: "Which team?", criteria: { tech: null, billing: "Charges" } },
    7: { type: "noul", instructions: "Is it urgent?" },
  },
};
const localModel = () => ({
  team: { type: "choice", probabilities: { billing: 0.8, tech: 0.2 } },
  7: { type: "noul", noul: 0.3 },
});

test("an instrumented call has the ids it was promised, and the proxy's question ids and state hash", async () => {
  const client = createClient({ url: stack.adminUrl, key: KEY });
  const answers = client.instrument(localModel, { model, external_ref: "local" })(request);
  const { decision_ids } = client.idsOf(answers);
  client.outcome({ decision_id: decision_ids[1], label: "billing" });
  const proxied = { method: "POST", headers: withRef("proxied"), body: JSON.stringify(request) };
  await fetch(`${stack.url}/p/${KEY}/v1/systemone`, proxied);
  expect(await client.flush(PATIENCE_MS)).toBe(true);

  const viaProxy = await stack.decisionsOf("proxied", 2);
  expect(await stack.decisionsOf("local", 2)).toMatchObject(
    viaProxy.map(({ question_id, question_name, state_hash }, position) => ({
      decision_id: decision_ids[position],
      question_id,
      question_name,
      state_hash,
      upstream: "in-process",
      model_served: model,
    })),
  );
  expect(await stack.sql("select answer, outcome from answers where external_ref = 'local' and correct")).toEqual([
    { answer: "billing", outcome: "billing" },
  ]);
  expect(client.dropped).toBe(0);
});

test.concurrent.each([
  ["openai-decisions", "/v1/decisions", { input: "x", questions: [{ type: "predicate", instructions: "?" }] }, 1],
  ["iryx", "/v1/decide", { context: "x", decisions: { a: { kind: "check", prompt: "?" } } }, 1],
  ["reax", "/v1/decide", { schema: "reax.request.v2", request }, 2],
  ["systemone", "/api/decide", { model: "laya", state: "left to a preset" }, 3],
])("logExchange counts the ids of a %s call as the server does", async (format, path, asked, count) => {
  const response = await (await fetch(mock.url + path, { method: "POST", body: JSON.stringify(asked) })).text();
  const client = createClient({ url: stack.adminUrl, key: KEY });
  const { decision_ids } = client.logExchange({ format, request: asked, response, external_ref: format });
  expect((await stack.decisionsOf(format, count)).map((row) => row.decision_id)).toEqual(decision_ids);
});

test("an empty `questions` leaves them to a preset, for the client as for the server", async () => {
  const client = createClient({ url: stack.adminUrl, key: KEY });
  const exchange = { request: { state: "s", questions: {} }, response: localModel(), model, external_ref: "empty" };
  const { decision_ids } = client.logExchange(exchange);
  expect((await stack.decisionsOf("empty", 2)).map((row) => row.decision_id)).toEqual(decision_ids);
});

test("a wrong key and a missing model are reported in decilog's words", async () => {
  const messages = [];
  for (const key of ["wrong", KEY]) {
    const client = createClient({ url: stack.adminUrl, key, onDrop: ({ message }) => messages.push(message) });
    client.logExchange({ request, response: localModel() });
    await client.flush(PATIENCE_MS);
  }
  expect(messages).toEqual([
    expect.stringMatching(/^HTTP 401: .*key/),
    expect.stringMatching(/^HTTP 400: model: required/),
  ]);
});

test.runIf(python)("the Python example records a call and labels it", async () => {
  const env = { DECILOG_URL: stack.adminUrl, DECILOG_KEY: KEY, PATH: process.env.PATH, HOME: process.env.HOME };
  const { stdout } = await promisify(execFile)(python, ["examples/log_exchange.py"], { env });
  const [ids] = stdout.trim().split("\n").map(JSON.parse);
  expect(await stack.rows(1, `select * from answers where request_id = '${ids.request_id}'`)).toMatchObject([
    { question_id: "q_534a3508f2d81f8c35d11ba5cde4fcc3", outcome: "false", correct: true },
  ]);
});

test("each route of /openapi.json answers as it is described", async () => {
  const authorization = `Bearer ${KEY}`;
  const { paths, components } = await (
    await fetch(`${stack.adminUrl}/openapi.json`, { headers: { authorization } })
  ).json();
  const validator = (schema) =>
    z.fromJSONSchema(
      JSON.parse(JSON.stringify({ ...schema, $defs: components.schemas }).replaceAll("components/schemas", "$defs")),
    );
  const { Outcome, Exchange } = components.schemas;
  const calls = [
    ["/healthz", 200],
    ["/readyz", 200],
    ["/metrics", 401, undefined, ""],
    ["/v1/exchanges", 202, { ...Exchange.examples[0], external_ref: "described" }],
    ["/v1/exchanges", 400, { format: "systemone" }],
    ["/v1/outcomes", 200, Outcome.examples[0]],
    ["/v1/outcomes", 207, { outcomes: [{ external_ref: "no label", question: "fraud" }] }],
    ["/v1/outcomes", 400, { outcomes: 7 }],
    ["/v1/samples", 200, { question: "fraud", size: 1 }],
    ["/v1/samples", 400, { question: "fraud", size: 0 }],
  ];
  expect(new Set(calls.map(([path]) => path))).toEqual(new Set(Object.keys(paths)));
  for (const [path, status, body, sent = authorization] of calls) {
    const [[method, { requestBody, responses }]] = Object.entries(paths[path]);
    const response = await fetch(stack.adminUrl + path, {
      method,
      headers: { authorization: sent },
      body: JSON.stringify(body),
    });
    expect(response.status, path).toBe(status);
    validator(responses[status].content["application/json"].schema).parse(await response.json());
    if (body)
      expect(validator(requestBody.content["application/json"].schema).safeParse(body).success).toBe(status <= 202);
  }
});

test("with decilog down the app gets its results, which are stored once decilog is up", async ({ onTestFinished }) => {
  const address = `127.0.0.1:${await freePort()}`;
  const client = createClient({ url: `http://${address}` });
  const decide = client.instrument(localModel, { model, external_ref: "outage" });
  const ids = Array.from({ length: 100 }, () => client.idsOf(decide(request)).decision_ids);
  expect(await client.flush(100)).toBe(false);

  const late = await startStack({ admin_listen: address, upstreams: { typesafe: { url: mock.url } } });
  onTestFinished(() => late.close());
  expect(await client.flush(PATIENCE_MS)).toBe(true);
  expect((await late.decisionsOf("outage", 200)).map((row) => row.decision_id)).toEqual(ids.flat().sort());
});
