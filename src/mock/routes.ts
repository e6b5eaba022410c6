import type { JsonObject } from "../formats/json.js";
import { chatCompletions, countTokens, messages } from "./formats/chat.js";
import { iryx } from "./formats/iryx.js";
import { openai } from "./formats/openai.js";
import { reax } from "./formats/reax.js";
import { ollama, ollaya, openrouter, typesafe } from "./formats/systemone.js";
import type { MockFormat } from "./types.js";

/** A first path segment with one of these names picks that vendor's manners for the systemone format. */
const DIALECTS = new Map(Object.entries({ typesafe, ollaya, ollama, openrouter }));

/** The format of a POST. Two paths serve two formats each, which the body tells apart. */
export function formatAt(path: string, body: JsonObject): MockFormat | undefined {
  const dialect = DIALECTS.get(path.split("/")[1] ?? "");
  if (path.endsWith("/v1/systemone")) return dialect ?? typesafe;
  if (path.endsWith("/v1/decisions")) return Array.isArray(body.questions) ? openai : ollaya;
  if (path.endsWith("/api/decide")) return ollaya;
  if (path.endsWith("/alpha/decisions")) return openrouter;
  if (path.endsWith("/v1/decide")) return "questions" in body || "request" in body ? reax : iryx;
  if (path.endsWith("/v1/chat/completions")) return chatCompletions;
  if (path.endsWith("/v1/messages")) return messages;
  if (path.endsWith("/v1/messages/count_tokens")) return countTokens;
  return undefined;
}

const MODELS = ["jev-latest", "gpt-6-luna", "laya", "iryx-1"];

/** The body for a route that calls no model. */
export function sideRoute(path: string, id: string, scenario: unknown): unknown {
  if (path.endsWith("/healthz")) return { ok: true };
  if (path.endsWith("/health")) return { status: "ok", model: "iryx-1", api_version: "1" };
  if (path.endsWith("/v1/models")) {
    return { models: MODELS.map((name) => ({ name })), data: MODELS.map((name) => ({ id: name, object: "model" })) };
  }
  if (path.endsWith("/reef/report")) return { agent_record_id: id, scenario, request_type: "report" };
  if (path.includes("/reef/")) return { error: null, scenarios: {} };
  return undefined;
}
