import { hash } from "node:crypto";
import type { Gate } from "../config/types.js";
import { answerText } from "../record/answer.js";
import { decisionId } from "../record/ids.js";
import { optionText } from "../record/names.js";
import type { IdentifiedAsked } from "../record/request-summary.js";
import type { Action, AuditEntry, CallRecord, DecisionEntry } from "../record/types.js";

/** One gate of the config. */
export class Rule {
  private readonly byAnswer: Map<string, number>;

  constructor(
    private readonly name: string,
    private readonly gate: Gate,
  ) {
    this.byAnswer = new Map(Object.entries(gate.threshold).map(([answer, least]) => [optionText(answer), least]));
  }

  /** A threshold holds only for the model and the wording that it was measured on. */
  actionFor(record: CallRecord, question: IdentifiedAsked, decision: DecisionEntry): Action {
    const { model, question_id, audit = 0 } = this.gate;
    const [position, wording, , , , answerIndex, probability] = decision;
    const isMeasured = record.model_served === model && (question_id ?? wording) === wording;
    if (!isMeasured || answerIndex === null || probability === null) return "review";
    if (probability < this.thresholdOf(question, answerIndex)) return "review";
    return audit > 0 && lotOf(decisionId(record.request_id, position)) < audit ? "audit" : "auto";
  }

  /** An audit's label is a random one only among the decisions that could have been audited. */
  reachOfAudit(question: IdentifiedAsked, [position, , , type, , answerIndex]: DecisionEntry): AuditEntry {
    const answers = type === "noul" ? 2 : question.keys.length;
    const highest = Math.max(...Array.from({ length: answers }, (_, index) => this.thresholdOf(question, index)));
    return [
      position,
      this.thresholdOf(question, answerIndex as number),
      Number.isFinite(highest) ? highest : null,
      this.name,
    ];
  }

  private thresholdOf(question: IdentifiedAsked, answerIndex: number): number {
    const { threshold } = this.gate;
    if (typeof threshold === "number") return threshold;
    return this.byAnswer.get(answerText(question, answerIndex)) ?? Number.POSITIVE_INFINITY;
  }
}

/** Even between 0 and 1. It comes from the id, so an exchange that is posted twice is told the same twice. */
function lotOf(id: string): number {
  return Number.parseInt(hash("sha256", id).slice(0, 8), 16) / 2 ** 32;
}
