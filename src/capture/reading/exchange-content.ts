import { type JsonDocument, parseDocument } from "../../formats/body/document.js";
import { OPEN_OBJECT } from "../../formats/body/json-bytes.js";
import { INVALID } from "../../formats/body/outline.js";
import { EXCHANGE, POSTED_REPLY, REQUEST } from "../../formats/body/plans.js";
import type { Json } from "../../formats/json.js";
import { UnreadableBody } from "../../formats/unrecorded.js";
import { summariseExchange } from "../../record/exchange-summary.js";
import { HashedOutline, pathOfState } from "../../record/state-hash.js";
import { type Content, type ExchangeJob, failure, type JobResult, type Tools } from "./job.js";

/** Reads a posted exchange. Unlike a proxied call it is read whole or refused, since its sender can mend it. */
export class ExchangeContent implements Content<ExchangeJob> {
  fault: Content["fault"];
  private readonly json: HashedOutline;
  /** Where the request came as text. */
  private request?: HashedOutline;

  constructor(
    private readonly job: ExchangeJob,
    private readonly tools: Tools,
  ) {
    this.json = new HashedOutline(EXCHANGE, job.stateKey, tools);
  }

  get isOver(): boolean {
    return this.json.outline.isOver;
  }

  write(bytes: Buffer): void {
    this.json.outline.write(bytes);
  }

  result(): JobResult<ExchangeJob> {
    const source = {
      hidesWording: this.job.hidesWording,
      hashState: (state: Json) => (this.request ?? this.json).hashAt(pathOfState(state))?.digest(),
      parse: (field: "request" | "response", text: string) => this.parse(field, text),
    };
    try {
      return this.fault ?? summariseExchange(documentOf(this.json), source, this.tools.identifier);
    } catch (error) {
      return failure(error);
    } finally {
      this.abort();
    }
  }

  abort(): void {
    this.json.release();
    this.request?.release();
  }

  private parse(field: "request" | "response", text: string): JsonDocument {
    const json = new HashedOutline(field === "request" ? REQUEST : POSTED_REPLY, this.job.stateKey, this.tools);
    if (field === "request") this.request = json;
    json.outline.write(Buffer.from(text));
    return documentOf(json);
  }
}

function documentOf(json: HashedOutline): JsonDocument {
  const bytes = json.outline.end();
  const { gap, firstByte } = json.outline;
  const document = gap ? undefined : parseDocument(bytes);
  if (document) return document;
  const { unrecorded, cause } = gap ?? INVALID;
  throw new UnreadableBody(
    unrecorded,
    firstByte === OPEN_OBJECT ? cause : "the body is not valid JSON, or not an object",
  );
}
