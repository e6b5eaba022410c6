import { mkdir, readdir, readFile, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { codeOf, messageOf } from "../errors.js";
import { readLines } from "./line.js";
import type { Batch, SpoolEvents } from "./types.js";

const FORMAT_VERSION = 1;
const SEGMENT_NAME = /^(\d+)\.v(\d+)\.spool$/;
const REREAD_AFTER_MS = 10_000;

export interface SealedSegment {
  path: string;
  bytes: number;
  writtenAt: number;
  /** Unknown for a segment of an earlier run, until it is read. */
  records?: number;
}

/** The segments that wait for the database, oldest first. */
export class SealedSegments {
  bytes = 0;
  private readonly waiting: SealedSegment[] = [];
  private readonly unreadable = new Set<SealedSegment>();
  private lastNumber = 0;

  private constructor(
    private readonly folder: string,
    private readonly events: SpoolEvents,
  ) {}

  /** Finds what earlier runs left. */
  static async open(folder: string, events: SpoolEvents): Promise<SealedSegments> {
    const segments = new SealedSegments(folder, events);
    await mkdir(folder, { recursive: true, mode: 0o700 });
    const names = (await readdir(folder)).filter((name) => SEGMENT_NAME.test(name)).sort();
    const found = await Promise.all(names.map(async (name) => ({ name, stats: await stat(join(folder, name)) })));
    for (const { name, stats } of found) {
      const [, number, version] = SEGMENT_NAME.exec(name) as RegExpExecArray;
      segments.lastNumber = Math.max(segments.lastNumber, Number(number));
      if (Number(version) === FORMAT_VERSION) {
        segments.add({ path: join(folder, name), bytes: stats.size, writtenAt: stats.mtimeMs });
      } else {
        segments.bytes += stats.size;
        events.trouble(
          "version",
          `The spool keeps ${name} for a newer decilog: this one cannot read version ${version}.`,
        );
      }
    }
    return segments;
  }

  get count(): number {
    return this.waiting.length;
  }

  get oldestWrittenAt(): number | undefined {
    return this.waiting[0]?.writtenAt;
  }

  nextPath(): string {
    return join(this.folder, `${String(++this.lastNumber).padStart(12, "0")}.v${FORMAT_VERSION}.spool`);
  }

  add(segment: SealedSegment): void {
    this.waiting.push(segment);
    this.bytes += segment.bytes;
  }

  async oldest(): Promise<Batch | undefined> {
    for (let segment = this.waiting[0]; segment; segment = this.waiting[0]) {
      const text = await this.read(segment);
      if (text !== undefined) return this.batchOf(segment, text);
    }
    return undefined;
  }

  async countRecords(): Promise<number> {
    let total = 0;
    for (const segment of [...this.waiting, ...this.unreadable]) {
      segment.records ??= readLines(await readFile(segment.path, "utf8").catch(() => "")).records.length;
      total += segment.records;
    }
    return total;
  }

  private batchOf(segment: SealedSegment, text: string): Batch {
    const { records, definitions, damagedLines, lostDecisions } = readLines(text);
    const remove = async (): Promise<void> => {
      if (!this.forget(segment)) return;
      if (damagedLines > 0) {
        this.events.dropped("damaged", lostDecisions);
        this.events.trouble("damaged", `Skipped ${damagedLines} damaged lines of the spool segment ${segment.path}.`);
      }
      // Left behind, it is replayed at the next start, which is harmless.
      await rm(segment.path, { force: true }).catch((error) =>
        this.events.trouble("remove", `Cannot delete a stored spool segment: ${messageOf(error)}`),
      );
    };
    return { records, definitions, remove };
  }

  /** A segment that cannot be read steps aside for a while, so that it does not hold up the rest. */
  private async read(segment: SealedSegment): Promise<string | undefined> {
    try {
      return await readFile(segment.path, "utf8");
    } catch (error) {
      this.events.trouble("read", `Cannot read a spool segment: ${messageOf(error)}`);
      if (!this.forget(segment)) return undefined;
      if (codeOf(error) === "ENOENT") {
        this.events.dropped("damaged", segment.records ?? 1);
        return undefined;
      }
      this.unreadable.add(segment);
      setTimeout(() => this.unreadable.delete(segment) && this.add(segment), REREAD_AFTER_MS).unref();
      return undefined;
    }
  }

  private forget(segment: SealedSegment): boolean {
    if (this.waiting[0] !== segment) return false;
    this.waiting.shift();
    this.bytes -= segment.bytes;
    return true;
  }
}
