import { type JsonDocument, parseDocument } from "../../formats/body/document.js";
import { JsonTemplate } from "../../formats/body/json-template.js";
import type { RequestSummary } from "../../record/request-summary.js";

/** A smaller reply is parsed as fast as it is compared. */
const LEAST_BYTES = 1024;

/** By a request's questions, which are the same array for as long as the request is among the recent ones. */
const recent = new WeakMap<object, { template?: JsonTemplate; misses: number }>();

/** The replies to the same questions differ, as a rule, only in their values. The document must not be kept. */
export function parseReply(bytes: Buffer, request: RequestSummary | undefined): JsonDocument | undefined {
  const questions = request?.questions;
  if (!questions || bytes.length < LEAST_BYTES) return parseDocument(bytes);
  const known = recent.get(questions) ?? { misses: 0 };
  const patched = known.template?.parse(bytes);
  if (patched) return patched;
  recent.set(questions, known);
  const document = parseDocument(bytes);
  // At the 2nd miss, the 4th, the 8th and so on: questions asked once, or answered in ever new orders, cost next to nothing.
  if (document && ++known.misses > 1 && Number.isInteger(Math.log2(known.misses)))
    known.template = JsonTemplate.of(bytes);
  return document;
}
