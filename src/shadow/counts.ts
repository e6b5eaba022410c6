import type { Shadow } from "../config/types.js";
import type { ThrottledLog } from "../log.js";
import type { Instruments, Tally } from "../metrics/instruments.js";
import type { CallRecord } from "../record/types.js";
import { SKIPS, type Skip } from "./skips.js";

/** Counts what became of each call that was drawn for a shadow, and logs why some got none. */
export class ShadowCounts {
  private readonly sent: Tally;
  private readonly skipped: Tally;
  private readonly questionsSkipped: Tally;

  constructor(
    metrics: Instruments,
    private readonly warn: ThrottledLog,
  ) {
    const labels = ["project", "upstream", "model"];
    this.sent = metrics.tally("shadows", "Calls made to a candidate.", [...labels, "result"]);
    this.skipped = metrics.tally("shadows_skipped", "Calls drawn for a shadow that got none.", [...labels, "reason"]);
    const help = "Questions left out of a shadow that was sent, as they cannot be translated exactly.";
    this.questionsSkipped = metrics.tally("shadow_questions_skipped", help, labels);
  }

  add(project: string, { upstream, model }: Shadow, questionsWanted: number, result: CallRecord | Skip): void {
    const labels = { project, upstream, model };
    if (typeof result === "string") {
      this.skipped.cell({ ...labels, reason: result }).value++;
      const message = `A shadow to ${model} was skipped: ${SKIPS[result]}.`;
      this.warn(`shadow ${upstream} ${model} ${result}`, { ...labels, reason: result }, message);
      return;
    }
    this.sent.cell({ ...labels, result: result.decisions.length > 0 ? "answered" : "failed" }).value++;
    this.questionsSkipped.cell(labels).value += questionsWanted - (result.asked?.length ?? 0);
    if (result.failure_reason) {
      const { failure_reason: reason, failure_code: code } = result;
      this.warn(`shadow ${upstream} ${model} failed`, { ...labels, reason, code }, `A shadow to ${model} failed.`);
    }
  }
}
