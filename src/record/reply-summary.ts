import type { JsonDocument } from "../formats/body/document.js";
import type { Rejection, ReplyReading } from "../formats/format.js";
import { FORMATS, type FormatName } from "../formats/index.js";
import { isObject } from "../formats/json.js";
import type { Usage } from "../formats/types.js";
import { UnreadableBody } from "../formats/unrecorded.js";
import { areProbabilities, likeliest, sumsToOne } from "./answer.js";
import type { IdentifiedQuestion, Identifier } from "./definition.js";
import { questionName } from "./names.js";
import { type IdentifiedAsked, identifyAll, type KnownQuestion, type RequestSummary } from "./request-summary.js";
import type { DecisionEntry } from "./types.js";

export interface ReplySummary {
  model?: string;
  usage: Usage;
  receipt?: string;
  questionCount: number;
  decisions: DecisionEntry[];
  /** The question of each decision. */
  definitions: IdentifiedQuestion[];
  rejections: Rejection[];
}

export function summariseReply(
  format: FormatName,
  { root, keysOf }: JsonDocument,
  request: RequestSummary,
  identifier: Identifier,
): ReplySummary {
  const context = { model: request.model, questionCount: request.questions?.length };
  const reply = isObject(root) ? FORMATS[format].readReply(root, context, keysOf) : undefined;
  if (!reply) throw new UnreadableBody("unreadable_reply", `the reply does not have the shape of ${format}`);
  const questions = request.questions ?? identifyAll(reply.questions ?? [], identifier);
  if (reply.questions && questions.length === 0) throw new UnreadableBody("not_a_decision", "nothing was decided");
  return matchAnswers(questions, reply);
}

/** Gives each question its decision or its rejection. One bad answer never affects its neighbours. */
export function matchAnswers(questions: KnownQuestion[], reply: ReplyReading): ReplySummary {
  const decisions: DecisionEntry[] = [];
  const definitions: IdentifiedQuestion[] = [];
  const rejections: Rejection[] = [];
  questions.forEach((question, position) => {
    if ("rejected" in question) {
      rejections.push(question.rejected);
      return;
    }
    const decision = decide(question, position, reply);
    if (typeof decision === "string") {
      rejections.push(decision);
    } else {
      decisions.push(decision);
      definitions.push(question.identity);
    }
  });
  const { model, usage, receipt } = reply;
  return { model, usage, receipt, questionCount: questions.length, decisions, definitions, rejections };
}

function decide(question: IdentifiedAsked, position: number, reply: ReplyReading): DecisionEntry | Rejection {
  const { type, identity } = question;
  const name = question.name && questionName(question.name);
  const answer = reply.answerTo(question, position);
  if (answer === "refusal") return [position, identity.questionId, name, type, null, null, null];
  if (typeof answer === "string") return answer;
  if (!areProbabilities(answer)) return "bad_probability";
  if (type !== "noul" && !sumsToOne(answer)) return "bad_sum";
  const [index, share] = likeliest(type, answer);
  return [position, identity.questionId, name, type, answer, index, share];
}
