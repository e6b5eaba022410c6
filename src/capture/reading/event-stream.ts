import { StringDecoder } from "node:string_decoder";
import { createParser, type EventSourceParser } from "eventsource-parser";
import type { EventReader, WireFormat } from "../../formats/format.js";
import { matchAnswers, type ReplySummary } from "../../record/reply-summary.js";

const MAX_EVENT_CHARACTERS = 4 * 1024 * 1024;

/** Reads server-sent events as they pass, and keeps none of them. */
export class EventStream {
  /** The format's last event has come. */
  finished = false;
  private readonly text = new StringDecoder("utf8");
  private readonly reader: EventReader;
  private readonly parser: EventSourceParser;

  constructor(format: WireFormat) {
    const reader = (format.readEvents as () => EventReader)();
    this.reader = reader;
    this.parser = createParser({
      maxBufferSize: MAX_EVENT_CHARACTERS,
      onEvent: ({ data }) => {
        this.finished ||= reader.read(data);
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

  summary(): ReplySummary {
    return matchAnswers([], this.reader.soFar());
  }
}
