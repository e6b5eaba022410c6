import type { JsonObject } from "./json.js";
import { withoutQuery } from "./recognise.js";

/** Token counts, file uploads, and Ollama's model management. */
const FREE_PATH =
  /(?:[/:](?:count_?tokens|input_tokens|(?:de)?tokenize|files)|\/uploads(?:\/[^/]+\/\w+)?|\/api\/(?:pull|push|create|copy|show|blobs\/[^/]+))\/?$/i;

export function isFreeCall(path: string): boolean {
  return FREE_PATH.test(withoutQuery(path));
}

/** A reply that only loaded a model or counted tokens. */
export function isFreeReply(body: JsonObject): boolean {
  if (body.done_reason === "load" || body.done_reason === "unload") return true;
  // Ollama loads an embedding model when it is given nothing to embed.
  if (Array.isArray(body.embeddings) && body.embeddings.length === 0 && Object.keys(body).length <= 2) return true;
  return typeof (body.input_tokens ?? body.totalTokens) === "number" && Object.keys(body).length <= 3 && !body.model;
}
