import { type JsonDocument, parseDocument } from "../formats/body/document.js";
import { BULK_FIELDS, FORMAT_NAMES, type FormatName } from "../formats/index.js";
import { isObject, type Json, type JsonObject } from "../formats/json.js";
import { UnreadableBody } from "../formats/unrecorded.js";
import type { Identifier } from "./definition.js";
import { isRequestId } from "./ids.js";
import { type ReplySummary, summariseReply } from "./reply-summary.js";
import { type RequestSummary, summariseRequest } from "./request-summary.js";

/** A call that the app made itself and then posted. */
export interface ExchangeSummary {
  format: FormatName;
  request: RequestSummary;
  reply: ReplySummary;
  modelAlias?: string;
  requestId?: string;
  latencyMs?: number;
  tags: [key: string, value: Json][];
  externalRef?: string;
}

const FIELDS = ["format", "request", "response", "model", "latency_ms", "tags", "external_ref", "request_id"];
const MAX_LATENCY_MS = 1e9;

/** Throws an `UnreadableBody` whose message starts with the path of the field at fault. */
export function summariseExchange(
  document: JsonDocument,
  stateKey: Uint8Array,
  identifier: Identifier,
): ExchangeSummary {
  const body = document.root;
  if (!isObject(body)) throw invalid("body", "expected an object");
  const unknown = Object.keys(body).find((key) => !FIELDS.includes(key));
  if (unknown !== undefined) throw invalid(unknown.slice(0, 64), `unknown field; expected ${FIELDS.join(", ")}`);
  const format = FORMAT_NAMES.find((name) => name === body.format);
  if (!format) throw invalid("format", `expected one of ${FORMAT_NAMES.join(", ")}`);
  const model = optional(body, "model", isName, "text such as <repo>@<revision>");
  const requestId = optional(body, "request_id", isId, "a UUIDv7 whose last 16 bits are zero")?.toLowerCase();
  const latencyMs = optional(body, "latency_ms", isDuration, "a number of milliseconds, 0 or more");
  const tags = Object.entries(optional(body, "tags", isObject, "an object of text values") ?? {});
  const externalRef = optional(body, "external_ref", (value) => typeof value === "string", "text");

  const request = within("request", document, (part) =>
    summariseRequest({ format, document: part, stateKey }, identifier),
  );
  let bare = false;
  const reply = within("response", document, (part) => {
    bare = format === "systemone" && areBareAnswers(part.root);
    return summariseReply(format, bare ? { ...part, root: { answers: part.root } } : part, request, identifier);
  });
  if (bare && !model) throw invalid("model", "required when `response` is the bare answers object");
  reply.model = model ?? reply.model;

  // A new revision of one repository is a change of model, so the revision is no part of the name.
  const name = request.model ?? (reply.model?.includes("@") ? reply.model : model);
  return { format, request, reply, modelAlias: name?.split("@")[0], requestId, latencyMs, tags, externalRef };
}

/** Reads a member that holds a body, as an object or as its JSON text. */
function within<T>(field: string, outer: JsonDocument, read: (part: JsonDocument) => T): T {
  const value = (outer.root as JsonObject)[field];
  if (!isObject(value) && typeof value !== "string") throw invalid(field, "expected an object, or its JSON text");
  try {
    return read(isObject(value) ? { ...outer, root: value } : parseDocument(value, BULK_FIELDS));
  } catch (error) {
    throw error instanceof UnreadableBody ? invalid(field, error.message) : error;
  }
}

/** A question may itself be named `answers`; its answer has a `type` where a wrapper has none. */
function areBareAnswers(response: Json): boolean {
  if (!isObject(response)) return false;
  const isAnswer = (value: Json): boolean => isObject(value) && isName(value.type);
  return isObject(response.answers) ? isAnswer(response.answers) : Object.values(response).some(isAnswer);
}

function optional<T extends Json>(
  body: JsonObject,
  field: string,
  isValid: (value: Json) => value is T,
  expected: string,
): T | undefined {
  const value = body[field] ?? undefined;
  if (value === undefined || isValid(value)) return value;
  throw invalid(field, `expected ${expected}`);
}

function isName(value: Json | undefined): value is string {
  return typeof value === "string" && value !== "";
}

function isId(value: Json): value is string {
  return typeof value === "string" && isRequestId(value.toLowerCase());
}

function isDuration(value: Json): value is number {
  return typeof value === "number" && value >= 0 && value <= MAX_LATENCY_MS;
}

function invalid(path: string, problem: string): UnreadableBody {
  return new UnreadableBody("wrong_format", `${path}: ${problem}`);
}
