import { mkdir, open, readdir, readFile, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { codeOf, messageOf } from "../errors.js";
import { readLines } from "./line.js";
import type { Batch, SpoolEvents } from "./types.js";

/** Version 2 has the lines of version 1, with records that a reader of that one would store wrongly. */
const FORMAT_VERSION = 2;
const SEGMENT_NAME = /^(\d+)\.v(\d+)\.spool$/;
/** Twice the size at which a segment is sealed. */
const ROOM_BYTES = 2 * 1024 * 1024;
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
  /** A buffer for each batch would outlive the young generation, and set off a full collection every half second. */
  private readonly room = Buffer.allocUnsafeSlow(ROOM_BYTES);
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
      if (Number(version) <= FORMAT_VERSION) {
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
      const bytes = await this.read(segment);
      if (bytes) return this.batchOf(segment, bytes);
    }
    return undefined;
  }

  async countRecords(): Promise<number> {
    let total = 0;
    for (const segment of [...this.waiting, ...this.unreadable]) {
      segment.records ??= readLines(await readFile(segment.path).catch(() => Buffer.alloc(0))).records.count;
      total += segment.records;
    }
    return total;
  }

  private batchOf(segment: SealedSegment, bytes: Buffer): Batch {
    const { records, definitions, damagedLines, lostDecisions } = readLines(bytes);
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
  private async read(segment: SealedSegment): Promise<Buffer | undefined> {
    try {
      return await readInto(this.room, segment.path);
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

/** The whole file, in `room` if it fits. */
async function readInto(room: Buffer, path: string): Promise<Buffer> {
  const file = await open(path);
  try {
    let length = 0;
    while (length < room.length) {
      const { bytesRead } = await file.read(room, length, room.length - length, length);
      if (bytesRead === 0) return room.subarray(0, length);
      length += bytesRead;
    }
    return await file.readFile();
  } finally {
    await file.close();
  }
}
