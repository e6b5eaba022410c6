import { createHash } from "node:crypto";
import zlib from "node:zlib";
import { createTypeSafeAi } from "@ai-sdk/typesafe-ai";
import { choice, image, noul, score, TypeSafeClient, withAssets } from "@typesafe-ai/sdk";
import { Ollama } from "ollama";
import OpenAI from "openai";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { startMock } from "../../src/mock/server.js";
import { NOBODY, startSilentServer, startStack, withRef } from "./support.js";

const PNG = Buffer.concat([
  Buffer.from("89504e470d0a1a0a", "hex"),
  createHash("shake128", { outputLength: 20_000 }).digest(),
]);
const key = (name, project, scopes) => ({
  name,
  project,
  scopes,
  sha256: createHash("sha256").update(name).digest("hex"),
});

let mock, silent, stack;
beforeAll(async () => {
  [mock, silent] = await Promise.all([startMock(), startSilentServer()]);
  const upstreams = Object.entries({ typesafe: "", openai: "", ollama: "/ollama", openrouter: "/openrouter" }).flatMap(
    ([preset, path]) => [
      [preset, { url: mock.url + path }],
      [`${preset}-down`, { preset, url: NOBODY }],
      [`${preset}-silent`, { preset, url: silent.url, timeout_s: 0.2 }],
    ],
  );
  stack = await startStack({
    upstreams: Object.fromEntries(upstreams),
    projects: { shop: {}, tiny: { proxy_max_body_mb: 0.001 } },
    keys: [key("app", "shop", ["proxy"]), key("reader", "shop", ["read"]), key("small", "tiny", ["proxy"])],
  });
});
afterEach(() => mock.configure({ answer: undefined, errorRate: 0 }));
afterAll(async () => {
  await stack?.close();
  await mock.close();
  silent.close();
});

const base = (upstream, secret = "app") => `${stack.url}/p/${secret}/${upstream}`;
const typesafe = (baseURL, options = {}) =>
  new TypeSafeClient({ baseURL, apiKey: "k", retry: { maxRetries: 0 }, ...options });
const openai = (url) => new OpenAI({ baseURL: `${url}/v1`, apiKey: "k", maxRetries: 0 });
const vercel = (url) => createTypeSafeAi({ baseURL: `${url}/v1`, apiKey: "k" }).decisionModel("jev-latest");
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const idsIn = (response) => response.headers.get("x-trimset-decision-id").split(/,\s*/);

describe("TypeSafe's SDK", () => {
  test("gets the upstream's answers, and each becomes a row under the id it was given", async () => {
    const request = {
      state: { ticket: "I was charged twice." },
      questions: {
        urgent: noul("Is it urgent?"),
        team: choice("Which team?", { tech: null, billing: "Charges" }),
        mood: score("How upset?", ["calm", "annoyed", "angry"]),
      },
    };
    const call = typesafe(base("typesafe")).systemOne(request, { headers: withRef("ts") });
    const { data, response, requestId } = await call.withResponse();
    expect(data).toEqual(await typesafe(mock.url).systemOne(request));

    const { urgent, team, mood } = data.answers;
    const ids = idsIn(response);
    expect(await stack.decisionsOf("ts", 3)).toMatchObject([
      { decision_id: ids[0], question_name: "urgent", probabilities: [urgent.noul], model_served: "jev-1.14.0" },
      {
        decision_id: ids[1],
        question_name: "team",
        probabilities: [team.probabilities.tech, team.probabilities.billing],
      },
      { decision_id: ids[2], question_name: "mood", probabilities: Object.values(mood.probabilities) },
    ]);
    expect(await stack.requestOf("ts")).toMatchObject({ upstream_request_id: requestId, key_name: "app" });
  });

  test("sends images, whose fresh references leave the question the same", async () => {
    for (let count = 0; count < 2; count++) {
      const photo = image(PNG);
      const request = { state: { photo }, questions: { damaged: noul(withAssets`Is ${photo} damaged?`) } };
      await typesafe(base("typesafe")).systemOne(request, { headers: withRef("ts-image") });
    }
    const [first, second] = await stack.decisionsOf("ts-image", 2);
    expect(second).toMatchObject({ question_id: first.question_id, state_hash: null });
  });

  // The SDK compresses only where Node has zstd, from 22.15 on.
  test.runIf(zlib.zstdCompress).each([
    ["JSON", () => "word ".repeat(2000)],
    ["multipart", () => ({ photo: image(PNG) })],
  ])("compresses %s with zstd", async (kind, state) => {
    let encoding;
    mock.server.once("request", ({ headers }) => {
      encoding = headers["content-encoding"];
    });
    const request = { state: state(), questions: { long: noul("Is it long?") } };
    const { answers } = await typesafe(base("typesafe")).systemOne(request, { headers: withRef(`zstd-${kind}`) });
    expect(encoding).toBe("zstd");
    expect(await stack.decisionsOf(`zstd-${kind}`, 1)).toMatchObject([{ probabilities: [answers.long.noul] }]);
  });

  test("asks 900 questions in one billed call, and gets the request's id in place of 900", async () => {
    const questions = Object.fromEntries(many(900, (index) => [`q${index}`, noul(`Is it number ${index}?`)]));
    const before = mock.bill().calls;
    const client = typesafe(base("typesafe"), { retry: undefined });
    const { response } = await client.systemOne({ state: "x", questions }, { headers: withRef("900") }).withResponse();
    expect(mock.bill().calls).toBe(before + 1);
    expect(response.headers.has("x-trimset-decision-id")).toBe(false);
    const rows = await stack.decisionsOf("900", 900);
    expect(rows.map((row) => row.question_name)).toEqual(Object.keys(questions));
    expect(rows[0].request_id).toBe(response.headers.get("x-trimset-request-id"));
  });

  test("sees an upstream's 429 as its own", async () => {
    mock.configure({ errorRate: 1, errorStatus: 429 });
    const call = typesafe(base("typesafe")).systemOne({ state: "x", questions: { a: noul("?") } });
    await expect(call).rejects.toMatchObject({ name: "RateLimitError", retryAfterMs: 1000 });
  });

  test("reaches OpenRouter, whose reported cost is stored", async () => {
    const request = { state: "x", questions: { a: noul("Is it?") } };
    const { usage } = await typesafe(base("openrouter")).systemOne(request, { headers: withRef("router") });
    expect(await stack.requestOf("router")).toMatchObject({ cost_usd: usage.cost, cost_source: "reported" });
  });
});

describe("OpenAI's client", () => {
  test("sends an image, and gets an answer and a refusal stored", async () => {
    mock.configure({ answer: ({ name }) => (name === "private" ? "refusal" : undefined) });
    const photo = { type: "input_image", image_url: `data:image/png;base64,${PNG.toString("base64")}` };
    const request = {
      model: "gpt-6-luna",
      input: [{ role: "user", content: [photo] }],
      questions: [
        { type: "choice", instructions: "Is it so?", choices: [{ value: true }, { value: "true" }] },
        { type: "predicate", name: "private", instructions: "Who is it?" },
        { type: "score", name: "harm", instructions: "How bad?", levels: [{ label: "low" }, { label: "high" }] },
      ],
    };
    const reply = await openai(base("openai")).decisions.create(request, { headers: withRef("oa") });
    const shares = (answer) => answer.probabilities.map(({ probability }) => probability);
    expect(await stack.decisionsOf("oa", 3)).toMatchObject([
      { question_name: null, probabilities: shares(reply.answers[0]), state_hash: null },
      { question_name: "private", probabilities: null, refusal: true },
      { question_name: "harm", probabilities: shares(reply.answers[2]) },
    ]);
    expect((await stack.requestOf("oa")).upstream_request_id).toBe(reply._request_id);
  });

  test("asks 400 questions and gets 400 ids", async () => {
    const questions = many(400, (index) => ({ type: "predicate", instructions: `Is it number ${index}?` }));
    const request = { model: "gpt-6-luna", input: "x", questions };
    const { response } = await openai(base("openai"))
      .decisions.create(request, { headers: withRef("400") })
      .withResponse();
    expect((await stack.decisionsOf("400", 400)).map((row) => row.decision_id)).toEqual(idsIn(response));
  });
});

test("Ollama's client sends an image, and its unpriced call has no cost", async () => {
  const { answers } = await new Ollama({ host: base("ollama"), headers: withRef("ollama") }).systemone({
    model: "clef-flash",
    state: "A screenshot.",
    images: [PNG.toString("base64")],
    questions: { editor: { type: "noul", instructions: "Is it an editor?" } },
  });
  expect(await stack.decisionsOf("ollama", 1)).toMatchObject([
    { probabilities: [answers.editor.noul], model_served: "clef-flash", cost_usd: null, state_hash: null },
  ]);
});

test("Vercel's provider sends an image", async () => {
  const { answers } = await vercel(base("typesafe")).doDecide({
    state: [{ type: "file", mediaType: "image/png", data: { type: "data", data: PNG } }],
    questions: { damaged: { type: "boolean", instructions: "Is it damaged?" } },
    headers: withRef("vercel"),
  });
  expect(await stack.decisionsOf("vercel", 1)).toMatchObject([
    { type: "noul", probabilities: [answers.damaged.probability], state_hash: null },
  ]);
});

test("with some questions rejected, requests add up to what the mock billed, and decisions to less", async () => {
  mock.configure({ answer: ({ name }) => ({ bad: [0.9, 0.9], skipped: "refusal" })[name] });
  const before = mock.bill().usd;
  const headers = withRef("bill");
  const options = { a: null, b: null };
  const questions = { good: noul("?"), bad: choice("?", options), skipped: noul("?"), where: { type: "box" } };
  const choices = [{ value: "a" }, { value: "b" }];
  const listed = ["good", "bad"].map((name) => ({ type: "choice", name, instructions: "?", choices }));
  for (let size = 1; size <= 10; size++) {
    const state = "word ".repeat(size * 7);
    await typesafe(base("typesafe")).systemOne({ state, questions }, { headers });
    const request = { model: "gpt-6-luna", input: state, questions: listed, prompt_cache_key: "shop" };
    await openai(base("openai")).decisions.create(request, { headers });
  }
  const total = (rows) => rows.reduce((sum, row) => sum + row.cost_usd, 0);
  const billed = mock.bill().usd - before;
  expect(total(await stack.rows(20, "select cost_usd from requests where external_ref = 'bill'")) / billed).toBeCloseTo(
    1,
    9,
  );
  expect(total(await stack.decisionsOf("bill", 20))).toBeLessThan(billed / 2);
});

const question = { type: "noul", instructions: "Is it?" };
describe.concurrent.each([
  [
    "TypeSafe's SDK",
    "typesafe",
    (url, state) => typesafe(url, { compression: false }).systemOne({ state, questions: { question } }),
  ],
  ["OpenAI's client", "openai", (url, input) => openai(url).decisions.create({ model: "m", input, questions: [] })],
  [
    "Ollama's client",
    "ollama",
    (host, state) => new Ollama({ host }).systemone({ model: "m", state, questions: { question } }),
  ],
  [
    "Vercel's provider",
    "typesafe",
    (url, text) => vercel(url).doDecide({ state: [{ type: "text", text }], questions: {} }),
  ],
])("%s shows decilog's own message for", (_client, upstream, ask) => {
  test.each([
    [401, () => base(upstream, "wrong"), /key/],
    [403, () => base(upstream, "reader"), /scope/],
    [404, () => base("ollaya"), /typesafe/],
    [413, () => base(upstream, "small"), /proxy_max_body_mb/],
    [502, () => base(`${upstream}-down`), /unreachable/],
    [504, () => base(`${upstream}-silent`), /timeout_s/],
  ])("%i", async (status, url, cause) => {
    const error = await ask(url(), "word ".repeat(500)).catch((thrown) => thrown);
    expect(error.status ?? error.statusCode ?? error.status_code).toBe(status);
    expect(error.message).toMatch(/^(\d{3} "?)?decilog: /);
    expect(error.message).toMatch(cause);
  });
});
