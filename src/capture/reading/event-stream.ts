import { StringDecoder } from "node:string_decoder";
import { createParser, type EventSourceParser } from "eventsource-parser";
import type { ReplySummary } from "../../record/reply-summary.js";
import type { RequestSummary } from "../../record/request-summary.js";
import { StreamSummary, worthParsing } from "../../record/stream-summary.js";

const MAX_EVENT_CHARACTERS = 4 * 1024 * 1024;

/** Reads server-sent events as they pass, and keeps none of them. */
export class EventStream {
  /** The format's last event has come. */
  finished = false;
  private readonly text = new StringDecoder("utf8");
  private readonly reader = new StreamSummary();
  private started = false;
  private readonly parser: EventSourceParser;

  constructor() {
    this.parser = createParser({
      maxBufferSize: MAX_EVENT_CHARACTERS,
      onEvent: ({ data }) => {
        if (data === "[DONE]") this.finished = true;
        else if (!this.started || worthParsing(data)) this.read(data);
      },
    });
  }

  feed(bytes: Uint8Array): void {
    const text = this.text.write(bytes);
    try {
      this.parser.feed(text);
    } catch {
      // The last event was too long to hold. Usage comes in a later one, so reading starts afresh.
      this.parser.reset();
      this.parser.feed(text);
    }
  }

  summary(request: RequestSummary | undefined): ReplySummary {
    return this.reader.summary(request);
  }

  private read(data: string): void {
    this.started = true;
    try {
      if (this.reader.read(JSON.parse(data))) this.finished = true;
    } catch {
      // An event that is no JSON says nothing of the usage.
    }
  }
}
