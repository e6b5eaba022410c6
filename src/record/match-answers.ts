import type { Rejection, ReplyReading } from "../formats/format.js";
import { fitProbabilities, isWithinRounding, likeliest, shareOf, sumsToOne } from "./answer.js";
import type { IdentifiedQuestion } from "./definition.js";
import type { IdentifiedAsked, KnownQuestion } from "./request-summary.js";
import type { DecisionEntry } from "./types.js";

export interface MatchedAnswers {
  questionCount: number;
  decisions: DecisionEntry[];
  /** The question of each decision. */
  definitions: IdentifiedQuestion[];
  rejections: Rejection[];
}

/** Gives each question its decision or its rejection. One bad answer never affects its neighbours. */
export function matchAnswers(questions: readonly KnownQuestion[], reply: ReplyReading): MatchedAnswers {
  const decisions: DecisionEntry[] = [];
  const definitions: IdentifiedQuestion[] = [];
  const rejections: Rejection[] = [];
  for (let position = 0; position < questions.length; position++) {
    const question = questions[position] as KnownQuestion;
    if ("rejected" in question) {
      rejections.push(question.rejected);
      continue;
    }
    const decision = decide(question, position, reply);
    if (typeof decision === "string") {
      rejections.push(decision);
    } else {
      decisions.push(decision);
      definitions.push(question.identity);
    }
  }
  return { questionCount: questions.length, decisions, definitions, rejections };
}

function decide(question: IdentifiedAsked, position: number, reply: ReplyReading): DecisionEntry | Rejection {
  const { type, identity, storedName, keys } = question;
  const answer = reply.answerTo(question, position);
  if (answer === "refusal") return [position, identity.questionId, storedName, type, null, null, null];
  if (typeof answer === "string") return answer;
  if (!fitProbabilities(answer)) return "bad_probability";
  if (type !== "noul" && !sumsToOne(answer)) return "bad_sum";
  let [index, share] = likeliest(type, answer);
  // The app acts on the choice that the reply names, which the vendor made before it rounded.
  const choice = type === "choice" ? reply.choiceIn?.(question, position) : undefined;
  const chosen = choice === undefined || choice === keys[index] ? -1 : keys.indexOf(choice);
  if (chosen !== -1 && isWithinRounding(answer, chosen, index)) [index, share] = [chosen, shareOf(answer, chosen)];
  return [position, identity.questionId, storedName, type, answer, index, share];
}
