import { createGateway } from "@ai-sdk/gateway";
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import { noul, TypeSafeClient } from "@typesafe-ai/sdk";
import Cloudflare from "cloudflare";
import { Ollama } from "ollama";
import OpenAI, { toFile } from "openai";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { startMock } from "../../src/mock/server.js";
import { NOBODY, startStack, withBill, withRef } from "./support.js";

// Only the URLs are set, so every cost here comes from a list price or from the gateway.
const PRESETS = ["openai", "anthropic", "gemini", "vercel", "cloudflare", "ollama"];

let mock, stack;
beforeAll(async () => {
  mock = await startMock();
  const upstreams = PRESETS.flatMap((preset) => [
    [preset, { url: mock.url }],
    [`${preset}-down`, { preset, url: NOBODY }],
  ]);
  stack = await startStack({ upstreams: Object.fromEntries(upstreams) });
});
afterEach(() => mock.configure({ answer: undefined }));
afterAll(async () => {
  await stack?.close();
  await mock.close();
});

const options = (path, ref) => ({ baseURL: stack.url + path, maxRetries: 0, defaultHeaders: withRef(ref) });
const openai = (ref) => new OpenAI({ ...options("/openai/v1", ref), apiKey: "k" });
const anthropic = (ref, name = "anthropic") => new Anthropic({ ...options(`/${name}`, ref), apiKey: "k" });
const cloudflare = (ref, name = "cloudflare") =>
  new Cloudflare({ ...options(`/${name}/client/v4`, ref), apiToken: "k" });
const gemini = (ref, name = "gemini") =>
  new GoogleGenAI({
    apiKey: "k",
    vertexai: false,
    httpOptions: { baseUrl: `${stack.url}/${name}`, headers: withRef(ref) },
  });
const vercel = (ref, name = "vercel") =>
  createGateway({ baseURL: `${stack.url}/${name}/v4/ai`, apiKey: "k", headers: withRef(ref) }).decisionModel(
    "typesafe-ai/jev",
  );
const ollama = (ref) => new Ollama({ host: `${stack.url}/ollama`, headers: withRef(ref) });

async function drained(stream) {
  for await (const _ of await stream);
}

const instructions = "Is this refund request fraudulent?";
const KNOWN_ID = "q_534a3508f2d81f8c35d11ba5cde4fcc3";
const team = { type: "choice", instructions: "Which team?", criteria: { tech: "Bugs", billing: "Charges" } };
const mood = { type: "score", instructions: "How upset?", criteria: ["calm", "angry"] };
const questions = { fraud: { type: "noul", instructions }, team, mood };
const messages = [{ role: "user", content: "Explain the charge." }];
const claude = { model: "claude-sonnet-4-5", max_tokens: 99, system: "Be brief.", messages };
const luna = { model: "gpt-6-luna", instructions: "Be brief.", input: "Explain the charge." };
const flash = { model: "gemini-2.5-flash", contents: "Explain.", config: { systemInstruction: "Be brief." } };

const DECIDERS = {
  gemini: (ref, name) =>
    gemini(ref, name).decisions.create(
      { model: "gemini-decision-1", input: "Charged twice.", questions },
      { maxRetries: 0 },
    ),
  vercel: (ref, name) =>
    vercel(ref, name).doDecide({
      state: [{ type: "text", text: "Charged twice." }],
      questions: { ...questions, fraud: { type: "boolean", instructions } },
    }),
  cloudflare: (ref, name) =>
    cloudflare(ref, name).ai.run("@cf/cloudflare/clef", { account_id: "a", state: "Charged twice.", questions }),
};

/** Runs a call, and gives its row once that is seen to agree with the mock's bill. */
async function billed(ref, call) {
  const { result, bill } = await withBill(mock, () => call(ref));
  const row = await stack.requestOf(ref);
  expect(row).toMatchObject({ unread: null, delivered: true, input_tokens: bill.inputTokens });
  expect(row.output_tokens ?? 0).toBe(bill.outputTokens);
  expect(row.cost_usd).toEqual(bill.usd === 0 ? null : expect.closeTo(bill.usd, 12));
  return { result, row };
}

describe.concurrent.each([
  ["gemini", "gemini-decision-1", null],
  ["vercel", "typesafe-ai/jev", expect.stringMatching(/^gen_/)],
  ["cloudflare", "@cf/cloudflare/clef", expect.stringMatching(/-AMS$/)],
])("%s's client", (name, model, upstream_request_id) => {
  test("gets answers that are stored as it got them, under the ids of every other dialect", async () => {
    const { result, row } = await billed(name, DECIDERS[name]);
    const { fraud, team, mood } = result.answers;
    expect(row).toMatchObject({ kind: "decision", format: name, model_requested: model, upstream_request_id });
    expect(await stack.decisionsOf(name, 3)).toMatchObject([
      { question_id: KNOWN_ID, probabilities: [fraud.noul ?? fraud.probability], state_hash: expect.any(String) },
      { probabilities: [team.probabilities.tech, team.probabilities.billing] },
      { probabilities: Object.values(mood.probabilities) },
    ]);
  });

  test("shows decilog's own error", async () => {
    await expect(DECIDERS[name]("down", `${name}-down`)).rejects.toThrow(/decilog: .*unreachable/);
  });
});

test("Vercel's refusal is a refusal", async () => {
  mock.configure({ answer: ({ name }) => (name === "team" ? "refusal" : undefined) });
  await DECIDERS.vercel("refused");
  expect((await stack.decisionsOf("refused", 3)).map(({ refusal }) => refusal)).toEqual([false, true, false]);
});

test("TypeSafe's SDK works through Vercel's gateway", async () => {
  const client = new TypeSafeClient({ baseURL: `${stack.url}/vercel/typesafe`, apiKey: "k" });
  await client.systemOne({ state: "s", questions: { fraud: noul(instructions) } }, { headers: withRef("sdk") });
  expect(await stack.decisionsOf("sdk", 1)).toMatchObject([{ format: "systemone", question_id: KNOWN_ID }]);
});

test.concurrent.each([
  ["OpenAI's chat", "chat", (ref) => openai(ref).chat.completions.create({ model: "gpt-6-luna", messages })],
  ["OpenAI's flex tier", "chat", (ref) => openai(ref).responses.create({ ...luna, service_tier: "flex" })],
  ["OpenAI's streamed response", "chat", (ref) => drained(openai(ref).responses.create({ ...luna, stream: true }))],
  [
    "OpenAI's embeddings",
    "embedding",
    (ref) => openai(ref).embeddings.create({ model: "text-embedding-3-small", input: ["a", "b"] }),
  ],
  ["Anthropic's message", "chat", (ref) => anthropic(ref).messages.create(claude)],
  ["Anthropic's stream", "chat", (ref) => drained(anthropic(ref).messages.create({ ...claude, stream: true }))],
  ["Gemini's content", "chat", (ref) => gemini(ref).models.generateContent(flash)],
  ["Gemini's stream", "chat", (ref) => drained(gemini(ref).models.generateContentStream(flash))],
  ["Ollama's chat", "chat", (ref) => drained(ollama(ref).chat({ model: "llama", messages, stream: true }))],
  ["Ollama's generate", "chat", (ref) => ollama(ref).generate({ model: "llama", prompt: "Go." })],
  ["Ollama's embed", "embedding", (ref) => ollama(ref).embed({ model: "embed", input: "a" })],
])("%s is on the bill as %s", async (name, kind, call) => {
  expect((await billed(name.replace("'", ""), call)).row).toMatchObject({ kind, question_count: 0 });
});

test("free calls have no row", async () => {
  await anthropic("free").messages.countTokens({ model: claude.model, messages });
  await openai("free").files.create({ file: await toFile(Buffer.from("{}"), "a.jsonl"), purpose: "batch" });
  await ollama("free").generate({ model: "llama", prompt: "" });
  await drained(ollama("free").pull({ model: "llama", stream: true }));
  await billed("after", (ref) => anthropic(ref).messages.create(claude));
  expect(await stack.sql("select from requests where external_ref = 'free'")).toHaveLength(0);
});

test("Anthropic's client shows decilog's own error", async () => {
  await expect(anthropic("down", "anthropic-down").messages.create(claude)).rejects.toThrow(/decilog: .*unreachable/);
});
