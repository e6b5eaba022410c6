import { addExtra } from "../formats/billing/extras.js";
import { FoldedEvents } from "../formats/events.js";
import type { Json } from "../formats/json.js";
import { type ReplySummary, summariseReply } from "./reply-summary.js";
import type { RequestSummary } from "./request-summary.js";

export { worthParsing } from "../formats/events.js";

/** Follows the parsed events of SSE or NDJSON, in constant memory. */
export class StreamSummary {
  private readonly events = new FoldedEvents();

  /** True if it is the last event. */
  read(event: Json): boolean {
    return this.events.add(event);
  }

  summary(request?: RequestSummary): ReplySummary {
    const { reply, hasEnded, isOpeningUsage } = this.events;
    const summary = summariseReply({ root: reply, keysOf: Object.keys }, request);
    summary.stream = hasEnded ? "ended" : "open";
    if (isOpeningUsage) addExtra(summary.usage, "unfinished", 1);
    return summary;
  }
}
