import { REJECTIONS } from "../formats/format.js";
import type { ThrottledLog } from "../log.js";
import type { Subscriber } from "./call-events.js";

/** Logs what a record lacks, and why. */
export function callLog(warn: ThrottledLog): Subscriber {
  return {
    finished({ record: { upstream, unread }, reply, gap, dropped }) {
      if (unread) {
        const message = `Part of a call is missing from its row: ${gap?.cause ?? unread}.`;
        warn(`${upstream} ${unread}`, { upstream, reason: unread }, message);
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
