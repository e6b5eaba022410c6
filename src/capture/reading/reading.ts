import { SMALL_BYTES } from "../../formats/body/batches.js";
import { ByteCopy, OUT_OF_MEMORY } from "../../formats/body/byte-copy.js";
import { type Coding, codingsOf, decodeWhole } from "../../formats/body/decode.js";
import type { Unrecorded } from "../../formats/unrecorded.js";
import type { Eventually, Hold } from "../../proxy/tap.js";
import { after } from "../eventually.js";
import { Decoding } from "./decoding.js";
import { ExchangeContent } from "./exchange-content.js";
import { Guarded } from "./guarded.js";
import type { Content, Job, JobResult, Sink, Tools } from "./job.js";
import { isMultipart, Multipart } from "./multipart.js";
import { Pacer } from "./pacer.js";
import { isStreamType, ReplyContent } from "./reply-content.js";
import { RequestContent } from "./request-content.js";

/**
 * Reads one body as it passes: its compression is undone, its multipart opened, and its JSON reduced to a summary.
 * No method throws, and no promise rejects.
 */
export class Reading<J extends Job> {
  private readonly content: Content;
  private readonly guarded: Guarded;
  private readonly pacer?: Pacer;
  private codings: Coding[] = [];
  /** Clients pass over a coding that they do not know, so the bytes are read as they are, for what they may give. */
  private readonly unknownCoding?: Unrecorded;
  /** Where the bytes go. Until there is one they wait in `copy`, since a small body is cheaper to decode in one go. */
  private sink?: Sink;
  private copy?: ByteCopy;

  constructor(
    private readonly job: J,
    private readonly tools: Tools,
  ) {
    this.content = contentOf(job, tools);
    this.guarded = new Guarded(this.content);
    if (job.kind === "request" && tools.crowding) this.pacer = new Pacer(tools.crowding);
    const codings = job.contentEncoding ? codingsOf(job.contentEncoding) : this.codings;
    if (Array.isArray(codings)) this.codings = codings;
    else this.unknownCoding = codings;
    const mayWait = this.codings.length > 0 && !isStreamType(job.contentType);
    if (mayWait || this.needsThread) this.copy = new ByteCopy(tools.budget);
    else this.sink = this.sinkThrough(this.codings);
  }

  /** A stream's last event has been read. */
  get finished(): boolean {
    return this.content.isOver;
  }

  /** Gives a promise while a decoder is behind, or the body waits for its turn. */
  write(chunk: Buffer): Hold {
    return this.pacer ? this.pacer.pace(() => this.take(chunk)) : this.take(chunk);
  }

  end(): Eventually<JobResult<J>> {
    if (this.pacer) this.pacer.hasEnded = true;
    const reading = this.copy && !this.content.fault ? this.readCopy(this.takeCopy()) : this.finish();
    return after(reading, (result) => {
      this.pacer?.leave();
      return result;
    }) as Eventually<JobResult<J>>;
  }

  abort(): void {
    this.takeCopy();
    this.sink?.abort();
    this.sink = undefined;
    this.pacer?.leave();
  }

  private take(chunk: Buffer): Hold {
    const { copy, content } = this;
    if (content.fault) return undefined;
    if (!copy) return this.sink?.write(chunk);
    if (!copy.add(chunk)) {
      content.fault = OUT_OF_MEMORY;
      copy.release();
    }
    return copy.length > SMALL_BYTES && !this.needsThread ? this.stream(this.takeCopy()) : undefined;
  }

  /** zstd cannot be decoded as it comes, and an exchange is no work for the proxy's thread. Unless they are small. */
  private get needsThread(): boolean {
    return this.tools.thread !== undefined && (this.job.kind === "exchange" || this.codings.includes("zstd"));
  }

  private async readCopy(bytes: Buffer): Promise<JobResult> {
    const { thread } = this.tools;
    const maxBytes = Math.min(thread?.aboveBytes ?? SMALL_BYTES, this.job.maxBytes);
    const decoded = bytes.length > maxBytes ? undefined : await decodeWhole(bytes, this.job.contentEncoding, maxBytes);
    if (decoded) this.codings = [];
    else if (thread && this.needsThread) return thread.read(this.job, bytes);
    await this.stream(decoded ?? bytes);
    return this.finish();
  }

  private takeCopy(): Buffer {
    const bytes = this.copy?.bytes() ?? Buffer.alloc(0);
    this.copy?.release();
    this.copy = undefined;
    return bytes;
  }

  private stream(firstBytes: Buffer): Hold {
    this.sink = this.sinkThrough(this.codings);
    return this.sink.write(firstBytes);
  }

  private sinkThrough(codings: Coding[]): Sink {
    const { job, content, guarded } = this;
    const unpacked =
      job.kind === "request" && isMultipart(job.contentType)
        ? new Multipart(job.contentType, this.tools.budget, content, guarded)
        : guarded;
    if (codings.length === 0) return unpacked;
    // What a decoder gives comes after `write` has returned.
    const paced = this.pacer?.around(unpacked) ?? unpacked;
    return codings.reduceRight((next, coding) => new Decoding(coding, job.maxBytes, content, next), paced);
  }

  private finish(): Eventually<JobResult> {
    return after(this.sink?.end(), () => {
      this.content.fault ??= this.unknownCoding;
      return this.guarded.result();
    });
  }
}

function contentOf(job: Job, tools: Tools): Content {
  if (job.kind === "request") return new RequestContent(job, tools);
  return job.kind === "reply" ? new ReplyContent(job, tools) : new ExchangeContent(job, tools);
}
