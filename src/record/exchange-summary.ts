import type * as z from "zod";
import type { JsonDocument } from "../formats/body/document.js";
import { areBareAnswers } from "../formats/dialects/systemone.js";
import type { FormatName } from "../formats/index.js";
import { isObject, type Json, type JsonObject } from "../formats/json.js";
import { UnreadableBody } from "../formats/unrecorded.js";
import { exchangeSchema } from "./exchange.js";
import { type ReplySummary, summariseReply } from "./reply-summary.js";
import { type RequestSource, type RequestSummary, summariseRequest } from "./request-summary.js";
import { type Metadata, validMetadata } from "./tags.js";

/** As seconds this is the year 5138, and as milliseconds 1973. */
const LEAST_MILLISECONDS = 1e11;

/** A call that the app made itself and then posted. */
export interface ExchangeSummary extends Metadata {
  format: FormatName;
  request: RequestSummary;
  reply: ReplySummary;
  modelAlias?: string;
  requestId?: string;
  /** In milliseconds since 1970. */
  ts?: number;
  upstream?: string;
  latencyMs?: number;
}

type BodyField = "request" | "response";

interface ExchangeSource extends Pick<RequestSource, "hashState" | "hidesWording"> {
  /** For a body that came as its JSON text. Throws an `UnreadableBody`. */
  parse(field: BodyField, text: string): JsonDocument;
}

/** Throws an `UnreadableBody` whose message starts with the path of the field at fault. */
export function summariseExchange(document: JsonDocument, source: ExchangeSource): ExchangeSummary {
  const { format, model, request_id, ts, upstream, latency_ms, external_ref } = checkedFields(document.root);
  const request = within("request", document, source, (part) =>
    summariseRequest({ ...source, format, document: part }),
  );
  if (request.unread) throw invalid("request", "its questions are past the limits on their number or size");

  let bare = false;
  const reply = within("response", document, source, (part) => {
    bare = format === "systemone" && request.kind === "decision" && areBareAnswers(part.root);
    return summariseReply(bare ? { ...part, root: { answers: part.root } } : part, request);
  });
  refuseUnread(format, request, reply);
  if (bare && !model) throw invalid("model", "required when `response` is the bare answers object");
  reply.model = model ?? reply.model;

  // A new revision of one repository is a change of model, so the revision is no part of the name.
  const name = request.model ?? (reply.model?.includes("@") ? reply.model : model);
  return {
    format,
    request,
    reply,
    modelAlias: name?.replace(/(?!^)@.*/s, ""),
    requestId: request_id ?? undefined,
    ts: ts == null ? undefined : millisecondsIn(ts),
    upstream: upstream ?? undefined,
    latencyMs: latency_ms ?? undefined,
    ...validMetadata(Object.entries((document.root as JsonObject).tags ?? {}), external_ref ?? undefined),
  };
}

function millisecondsIn(ts: string | number): number {
  if (typeof ts === "string") return Date.parse(ts);
  return Math.round(ts < LEAST_MILLISECONDS ? ts * 1000 : ts);
}

/** The sender can mend an exchange and send it again, so one that would lose its answers is refused, not stored in part. */
function refuseUnread(format: FormatName, request: RequestSummary, reply: ReplySummary): void {
  const isBilled = reply.usage.input_tokens !== undefined || reply.usage.reported_cost_usd !== undefined;
  if (reply.unread === "wrong_format") throw invalid("request", `the body does not have the shape of ${format}`);
  if (reply.unread && request.format && (reply.kind === "decision" || !isBilled)) {
    const isOther = reply.kind === "decision" && request.format !== format;
    if (isOther)
      throw invalid("request", `the body has the shape of ${request.format}, but the \`format\` is ${format}`);
    throw invalid("response", `the body does not have the shape of ${request.format}`);
  }
  if (reply.free) throw invalid("response", "nothing was decided or billed");
  if (!reply.kind && !isBilled) {
    throw invalid("response", `the body ${reply.error ? "is an error, and " : ""}has neither answers nor usage`);
  }
}

/** Reads a member that holds a body, as an object or as its JSON text. */
function within<T>(field: BodyField, outer: JsonDocument, source: ExchangeSource, read: (part: JsonDocument) => T): T {
  const value = (outer.root as JsonObject)[field] as JsonObject | string;
  try {
    return read(isObject(value) ? { ...outer, root: value } : source.parse(field, value));
  } catch (error) {
    throw error instanceof UnreadableBody ? invalid(field, error.message) : error;
  }
}

function checkedFields(root: Json): z.output<typeof exchangeSchema> {
  const { data, error } = exchangeSchema.safeParse(root);
  if (data) return data;
  const issue = error.issues.find(({ code }) => code === "unrecognized_keys") ?? (error.issues[0] as z.core.$ZodIssue);
  const field = issue.code === "unrecognized_keys" ? issue.keys[0]?.slice(0, 64) : issue.path[0];
  throw invalid(String(field ?? "body"), issue.message);
}

function invalid(path: string, problem: string): UnreadableBody {
  return new UnreadableBody("wrong_format", `${path}: ${problem}`);
}
