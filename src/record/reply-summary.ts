import { gatewayNoteIn } from "../formats/billing/charges.js";
import { addExtra } from "../formats/billing/extras.js";
import { usageIn } from "../formats/billing/usage.js";
import { resultIn } from "../formats/dialects/cloudflare.js";
import { type FoldedEvents, foldedArray } from "../formats/events.js";
import { isFreeReply } from "../formats/free-calls.js";
import type { FormatName } from "../formats/index.js";
import { isObject, type JsonObject, listOf, member, textOf } from "../formats/json.js";
import { answerCount, errorIn, kindOfReply, readDecisionReply } from "../formats/recognise.js";
import type { CallKind, Usage } from "../formats/types.js";
import type { UnrecordedReason } from "../formats/unrecorded.js";
import { type MatchedAnswers, matchAnswers } from "./match-answers.js";
import { identifyAll, type KnownQuestion, type ParsedBody, type RequestSummary } from "./request-summary.js";

export interface ReplySummary extends MatchedAnswers {
  kind?: CallKind;
  /** The dialect of a decision. */
  format?: FormatName;
  model?: string;
  usage: Usage;
  /** The id that the upstream gave in the body rather than in a header. */
  receipt?: string;
  /** The questions of a preset, as its answers show them. */
  questions?: KnownQuestion[];
  /** An error inside a 200. */
  error?: { code?: number };
  /** It only loaded a model or counted tokens, and gets no row. */
  free?: boolean;
  /** A stream in which the model had not yet said that it was done. */
  isOpenStream?: boolean;
  unread?: UnrecordedReason;
}

/** Reads what it can of any reply. Without the request, answers have no questions to belong to, and are only counted. */
export function summariseReply(document: ParsedBody, request: RequestSummary | undefined): ReplySummary {
  const root = isObject(document.root) ? document.root : foldedArray(listOf(document.root));
  const body = resultIn(root);
  const summary: ReplySummary = {
    kind: undefined,
    format: request?.format,
    model: textOf(body.model ?? body.modelVersion),
    usage: usageIn(body),
    receipt: textOf(member(body.reef, "agent_record_id") ?? member(gatewayNoteIn(body), "generationId")),
    error: errorIn(root) ?? (body === root ? undefined : errorIn(body)),
    questionCount: request?.questions?.length ?? 0,
    decisions: [],
    definitions: [],
    rejections: [],
  };
  const hasAnswers = request?.format && !request.unread && readAnswers(summary, root, document, request);
  if (hasAnswers) {
    summary.kind = "decision";
  } else {
    summary.kind = kindOfReply(root);
    summary.questionCount ||= answerCount(body) ?? 0;
    if (request && !summary.error) summary.unread = mismatch(request, summary);
  }
  if (summary.questionCount === 0 && !summary.error) {
    summary.free = isFreeReply(body) || (summary.kind === "decision" && isNothingBilled(summary.usage));
  }
  return summary;
}

export function summariseStream(
  { reply, hasEnded, isOpeningUsage }: FoldedEvents,
  request?: RequestSummary,
): ReplySummary {
  const summary = summariseReply({ root: reply, keysOf: Object.keys }, request);
  summary.isOpenStream = !hasEnded;
  if (isOpeningUsage) addExtra(summary.usage, "unfinished", 1);
  return summary;
}

/** Adds the decisions to the summary. False if the reply is not in the request's dialect. */
function readAnswers(
  summary: ReplySummary,
  root: JsonObject,
  { keysOf }: ParsedBody,
  request: RequestSummary,
): boolean {
  const context = {
    format: request.format as FormatName,
    model: request.model,
    questionCount: request.questions?.length,
  };
  const [format, reply] = readDecisionReply(root, context, keysOf);
  if (!reply) return false;
  summary.format = format;
  summary.model = reply.model ?? summary.model;
  const questions = request.questions ?? identifyAll(reply.rebuildQuestions?.() ?? [], request.hidesWording);
  if (typeof questions === "string") {
    summary.unread = questions;
    summary.questionCount = answerCount(resultIn(root)) ?? 0;
  } else {
    Object.assign(summary, matchAnswers(questions, reply));
    if (!request.questions) summary.questions = questions;
  }
  return true;
}

/** What is lost where a reply gave no answers to its request. */
function mismatch(request: RequestSummary, { kind, usage, questionCount }: ReplySummary): UnrecordedReason | undefined {
  if (request.questions) return "unreadable_reply";
  if (kind === "decision") return questionCount > 0 ? "wrong_format" : undefined;
  return request.kind && !kind && usage.input_tokens === undefined ? "unreadable_reply" : undefined;
}

function isNothingBilled({ input_tokens, output_tokens, reported_cost_usd }: Usage): boolean {
  return !input_tokens && !output_tokens && !reported_cost_usd;
}
