import type { KeysOf } from "./body/key-order.js";
import { resultIn } from "./dialects/cloudflare.js";
import type { ReplyReading, RequestContext, RequestReading } from "./format.js";
import { FORMAT_NAMES, FORMATS, type FormatName } from "./index.js";
import { isFilled, isObject, type JsonObject, listOf, member } from "./json.js";
import type { CallKind } from "./types.js";

const EMBEDDING_PATH = /embed(?:dings?|ding-model|Contents?)?$/i;
const CHAT_PATH = /\/(?:responses(?:\/compact)?|completions|generate|interactions|language-model)$/;
/** Cloudflare, Gemini and Bedrock name the model in the path. */
const MODEL_IN_PATH = /\/ai\/run\/(.+)|\/models\/([^/:]+):|\/model\/([^/]+)\/(?:converse|invoke)/;

/** systemone could also read the requests of the dialects that vary it. */
const READING_ORDER: FormatName[] = [...FORMAT_NAMES.filter((name) => name !== "systemone"), "systemone"];

export function withoutQuery(path: string): string {
  const query = path.indexOf("?");
  return query === -1 ? path : path.slice(0, query);
}

export function modelInPath(path: string): string | undefined {
  const encoded = MODEL_IN_PATH.exec(withoutQuery(path))?.slice(1).find(Boolean);
  return encoded?.replace(/%[2-7][\da-f]/gi, decodeURIComponent);
}

export function readDecisionRequest(
  body: JsonObject,
  keysOf: KeysOf,
): [format: FormatName, reading: RequestReading] | undefined {
  for (const format of READING_ORDER) {
    const reading = FORMATS[format].readRequest(body, keysOf);
    if (reading) return [format, reading];
  }
  return undefined;
}

export function readDecisionReply(
  body: JsonObject,
  request: RequestContext & { format: FormatName },
  keysOf: KeysOf,
): [format: FormatName, reading: ReplyReading | undefined] {
  const marked = request.format === "systemone" && FORMAT_NAMES.find((name) => FORMATS[name].marksReply?.(body));
  const format = marked || request.format;
  return [format, FORMATS[format].readReply(body, request, keysOf)];
}

/** Of a request that asks for no decision. Responses and embeddings look alike, and only the path tells them apart. */
export function kindOfRequest(body: JsonObject, path: string): CallKind | undefined {
  const route = withoutQuery(path);
  if (EMBEDDING_PATH.test(route)) return "embedding";
  return body.messages != null || body.contents != null || CHAT_PATH.test(route) ? "chat" : undefined;
}

export function kindOfReply(root: JsonObject): CallKind | undefined {
  const body = resultIn(root);
  if (answerCount(body) !== undefined) return "decision";
  if (body.embeddings != null || body.embedding != null || holdsVectors(body)) return "embedding";
  const isChat =
    Array.isArray(body.choices) ||
    Array.isArray(body.content) ||
    Array.isArray(body.candidates) ||
    body.object === "response" ||
    typeof body.response === "string" ||
    (typeof body.done === "boolean" && body.model != null) ||
    body.stopReason != null ||
    body.finishReason != null;
  return isChat ? "chat" : undefined;
}

/** How many answers a reply holds, in any dialect. Undefined if it is no decision. */
export function answerCount({ answers, results }: JsonObject): number | undefined {
  if (Array.isArray(answers)) return answers.length;
  const byName = isObject(answers) ? answers : results;
  return isObject(byName) ? Object.keys(byName).length : undefined;
}

/** The items of a long list may have been left out. */
function holdsVectors({ object, data, shape }: JsonObject): boolean {
  if (!Array.isArray(data)) return false;
  return isObject(data[0]) ? "embedding" in data[0] : object === "list" || Array.isArray(shape);
}

/** An error inside a 200, with the HTTP status that it names, if any. Its text may quote the input, and is not read. */
export function errorIn(body: JsonObject): { code?: number } | undefined {
  const choice = listOf(body.choices)[0];
  // systemone's errors have nothing but a `detail`, and vLLM's stand at the top.
  const bare = body.object === "error" || (body.detail && Object.keys(body).length === 1) ? body : undefined;
  const error = body.error ?? member(choice, "error") ?? bare;
  const hasFailed = body.success === false || body.status === "failed" || member(choice, "finish_reason") === "error";
  // A job that has not failed may carry an error whose members are all null.
  if (!hasFailed && !(isObject(error) ? Object.values(error).some(Boolean) : isFilled(error))) return undefined;
  const code = Number(member(error, "code"));
  return Number.isInteger(code) && code >= 400 && code <= 599 ? { code } : {};
}
