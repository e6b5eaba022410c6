import { REJECTIONS } from "../formats/format.js";
import type { ThrottledLog } from "../log.js";
import type { Subscriber } from "./call-events.js";

/** Logs what a record lacks, and why. */
export function callLog(warn: ThrottledLog): Subscriber {
  return {
    finished({ record: { upstream }, reply, gap, dropped }) {
      if (gap && gap.unrecorded !== "not_a_decision") {
        const reason = gap.unrecorded;
        warn(`${upstream} ${reason}`, { upstream, reason }, `A call was not recorded: ${gap.cause}.`);
      }
      for (const reason of reply?.rejections ?? []) {
        warn(`${upstream} ${reason}`, { upstream, reason }, `A question got no row: ${REJECTIONS[reason]}.`);
      }
      for (const { kind, cause } of dropped ?? []) {
        warn(`${upstream} ${cause}`, { upstream, kind }, `A call was recorded without a bad ${kind}: ${cause}.`);
      }
      return undefined;
    },
  };
}
