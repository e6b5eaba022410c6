import type * as z from "zod";
import { type JsonDocument, parseDocument } from "../formats/body/document.js";
import { BULK_FIELDS, type FormatName } from "../formats/index.js";
import { isObject, type Json, type JsonObject } from "../formats/json.js";
import { areBareAnswers } from "../formats/systemone.js";
import { UnreadableBody } from "../formats/unrecorded.js";
import type { Identifier } from "./definition.js";
import { exchangeSchema } from "./exchange.js";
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

/** Throws an `UnreadableBody` whose message starts with the path of the field at fault. */
export function summariseExchange(
  document: JsonDocument,
  stateKey: Uint8Array,
  identifier: Identifier,
): ExchangeSummary {
  const { format, model, request_id, latency_ms, external_ref } = checkedFields(document.root);
  const tags = Object.entries((document.root as JsonObject).tags ?? {});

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
  return {
    format,
    request,
    reply,
    modelAlias: name?.split("@")[0],
    requestId: request_id ?? undefined,
    latencyMs: latency_ms ?? undefined,
    tags,
    externalRef: external_ref ?? undefined,
  };
}

/** Reads a member that holds a body, as an object or as its JSON text. */
function within<T>(field: string, outer: JsonDocument, read: (part: JsonDocument) => T): T {
  const value = (outer.root as JsonObject)[field] as JsonObject | string;
  try {
    return read(isObject(value) ? { ...outer, root: value } : parseDocument(value, BULK_FIELDS));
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
