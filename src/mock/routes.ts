import type { JsonObject } from "../formats/json.js";
import { chatCompletions, countTokens, messages } from "./formats/chat.js";
import { cloudflare, vercel } from "./formats/gateways.js";
import { gemini, geminiChat } from "./formats/gemini.js";
import { iryx } from "./formats/iryx.js";
import { ndjson, ollamaChat, ollamaEmbed } from "./formats/ollama.js";
import { openai } from "./formats/openai.js";
import { reax } from "./formats/reax.js";
import { embeddings, responses } from "./formats/responses.js";
import { ollama, ollaya, openrouter, typesafe } from "./formats/systemone.js";
import type { MockFormat, MockReply } from "./types.js";

/** A first path segment with one of these names picks that vendor's manners for the systemone format. */
const DIALECTS = new Map(Object.entries({ typesafe, ollaya, ollama, openrouter }));

const BY_PATH: [path: RegExp, format: MockFormat][] = [
  [/\/api\/decide$/, ollaya],
  [/\/alpha\/decisions$/, openrouter],
  [/\/v1beta\/decisions$/, gemini],
  [/\/(v1\/evaluate|ai\/decision-model)$/, vercel],
  [/\/ai\/run(\/|$)/, cloudflare],
  [/\/v1\/chat\/completions$/, chatCompletions],
  [/\/v1\/messages$/, messages],
  [/\/v1\/messages\/count_tokens$/, countTokens],
  [/\/v1\/responses$/, responses],
  [/\/v1\/embeddings$/, embeddings],
  [/:(streamG|g)enerateContent$/, geminiChat],
  [/\/api\/(chat|generate)$/, ollamaChat],
  [/\/api\/embed$/, ollamaEmbed],
];

/** The format of a POST. Two paths serve several formats each, which the body tells apart. */
export function formatAt(path: string, body: JsonObject): MockFormat | undefined {
  if (path.endsWith("/v1/systemone")) return DIALECTS.get(path.split("/")[1] ?? "") ?? typesafe;
  if (path.endsWith("/v1/decisions")) return Array.isArray(body.questions) ? openai : "input" in body ? gemini : ollaya;
  if (path.endsWith("/v1/decide")) return "questions" in body || "request" in body ? reax : iryx;
  return BY_PATH.find(([pattern]) => pattern.test(path))?.[1];
}

const MODELS = ["jev-latest", "gpt-6-luna", "laya", "iryx-1"];

/** The reply of a route that calls no model. */
export function sideRoute(path: string, id: string, scenario: unknown): MockReply | undefined {
  if (path.endsWith("/api/pull")) return ndjson([{ status: "pulling manifest" }, { status: "success" }]);
  const body = sideBody(path, id, scenario);
  return body && { body };
}

function sideBody(path: string, id: string, scenario: unknown): object | undefined {
  if (path.endsWith("/healthz")) return { ok: true };
  if (path.endsWith("/health")) return { status: "ok", model: "iryx-1", api_version: "1" };
  if (path.endsWith("/v1/models")) {
    return { models: MODELS.map((name) => ({ name })), data: MODELS.map((name) => ({ id: name, object: "model" })) };
  }
  if (path.endsWith("/v1/files")) return { id: `file-${id}`, object: "file" };
  if (path.endsWith("/reef/report")) return { agent_record_id: id, scenario, request_type: "report" };
  if (path.includes("/reef/")) return { error: null, scenarios: {} };
  return undefined;
}
