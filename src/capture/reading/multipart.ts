import type { Readable, Writable } from "node:stream";
import busboy from "busboy";
import { type Budget, OUT_OF_MEMORY } from "../../formats/body/byte-copy.js";
import { OPEN_OBJECT } from "../../formats/body/json-bytes.js";
import type { Unrecorded } from "../../formats/unrecorded.js";
import type { Hold } from "../../proxy/tap.js";
import type { Content, Sink } from "./job.js";
import { written } from "./written.js";

const MALFORMED: Unrecorded = {
  unrecorded: "bad_multipart",
  cause: "the multipart body is malformed or lacks its boundary",
};

export function isMultipart(contentType: string | undefined): contentType is string {
  return contentType !== undefined && /^multipart\/form-data/i.test(contentType);
}

/** Passes on the part named `request`, which clients send with or without a filename, and discards the rest. */
export class Multipart implements Sink {
  /** `json`: the body is JSON after all, which some clients send under any Content-Type. */
  private parser?: Writable | "json" | "stopped";
  private closed?: Promise<unknown>;
  private hasRequest = false;
  private model?: string;
  /** The parser keeps a field until its end, so all that has not come out as a file counts as held. */
  private heldBytes = 0;
  private fileBytes = 0;
  private bytes = 0;

  constructor(
    private readonly contentType: string,
    private readonly budget: Budget,
    private readonly content: Content,
    private readonly next: Sink,
  ) {}

  write(bytes: Buffer): Hold {
    this.parser ??= bytes[0] === OPEN_OBJECT ? "json" : this.open();
    if (this.parser === "json") return this.next.write(bytes);
    if (typeof this.parser === "string") return undefined;
    const taken = written(this.parser, bytes);
    this.bytes += bytes.length;
    if (!this.hold(this.bytes - this.fileBytes)) this.stop(OUT_OF_MEMORY);
    return taken;
  }

  end(): Hold {
    if (typeof this.parser === "object") this.parser.end();
    return this.closed?.then(() => {
      this.hold(0);
      // An upload that is no decision, such as audio to transcribe, still names its model.
      if (!this.hasRequest) void this.next.write(Buffer.from(JSON.stringify({ model: this.model })));
    });
  }

  abort(): void {
    this.close();
    this.next.abort();
  }

  private open(): Writable | "stopped" {
    try {
      const limits = { fieldSize: Number.POSITIVE_INFINITY };
      const parser = busboy({ headers: { "content-type": this.contentType }, limits })
        .on("field", (name, value) => {
          if (this.isRequest(name)) void this.next.write(Buffer.from(value));
          else if (name === "model") this.model = value;
        })
        .on("file", (name, file) => this.readFile(this.isRequest(name), file))
        .on("error", () => this.stop(MALFORMED));
      this.closed = new Promise((resolve) => parser.on("close", resolve));
      return parser;
    } catch {
      this.content.fault ??= MALFORMED;
      return "stopped";
    }
  }

  private readFile(isRequest: boolean, file: Readable): void {
    if (!isRequest) this.content.hasFile = true;
    file.on("error", () => this.stop(MALFORMED));
    file.on("data", (bytes: Buffer) => {
      this.fileBytes += bytes.length;
      if (isRequest && this.parser !== "stopped") void this.next.write(bytes);
    });
  }

  private isRequest(name: string): boolean {
    if (name !== "request" || this.hasRequest) return false;
    this.hasRequest = true;
    return true;
  }

  private hold(bytes: number): boolean {
    if (!this.budget.resize(this.heldBytes, bytes)) return false;
    this.heldBytes = bytes;
    return true;
  }

  private stop(fault: Unrecorded): void {
    this.content.fault ??= fault;
    this.close();
  }

  private close(): void {
    if (typeof this.parser === "object") this.parser.destroy();
    this.parser = "stopped";
    this.hold(0);
  }
}
