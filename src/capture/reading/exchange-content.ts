import { type JsonDocument, parseDocument } from "../../formats/body/document.js";
import { OPEN_OBJECT } from "../../formats/body/json-bytes.js";
import { INVALID, type Outline } from "../../formats/body/outline.js";
import { EXCHANGE, POSTED_REPLY, REQUEST } from "../../formats/body/plans.js";
import type { Json } from "../../formats/json.js";
import { UnreadableBody } from "../../formats/unrecorded.js";
import { summariseExchange } from "../../record/exchange-summary.js";
import { HashedOutline, pathOfState } from "../../record/state-hash.js";
import type { Content, ExchangeJob, JobResult, Tools } from "./job.js";

/** Reads a posted exchange. Unlike a proxied call it is read whole or refused, since its sender can mend it. */
export class ExchangeContent implements Content<ExchangeJob> {
  fault: Content["fault"];
  private readonly outline: HashedOutline;
  /** Where the request came as text. */
  private request?: HashedOutline;

  constructor(
    private readonly job: ExchangeJob,
    private readonly tools: Tools,
  ) {
    this.outline = new HashedOutline(EXCHANGE, job.stateKey, tools);
  }

  get isOver(): boolean {
    return this.outline.isOver;
  }

  write(bytes: Buffer): void {
    this.outline.write(bytes);
  }

  result(): JobResult<ExchangeJob> {
    const source = {
      hidesWording: this.job.hidesWording,
      hashState: (state: Json) => (this.request ?? this.outline).stateAt(pathOfState(state))?.digest(),
      parse: (field: "request" | "response", text: string) => this.parse(field, text),
    };
    return this.fault ?? summariseExchange(documentOf(this.outline), source);
  }

  release(): void {
    this.outline.release();
    this.request?.release();
  }

  private parse(field: "request" | "response", text: string): JsonDocument {
    const outline = new HashedOutline(field === "request" ? REQUEST : POSTED_REPLY, this.job.stateKey, this.tools);
    if (field === "request") this.request = outline;
    outline.write(Buffer.from(text));
    return documentOf(outline);
  }
}

function documentOf(outline: Outline): JsonDocument {
  const bytes = outline.end();
  const { gap, firstByte } = outline;
  const document = gap ? undefined : parseDocument(bytes);
  if (document) return document;
  const { unrecorded, cause } = gap ?? INVALID;
  throw new UnreadableBody(
    unrecorded,
    firstByte === OPEN_OBJECT ? cause : "the body is not valid JSON, or not an object",
  );
}
