import { setImmediate as nextTurn } from "node:timers/promises";
import { messageOf } from "../errors.js";
import type { IdentifiedQuestion } from "../record/definition.js";
import { definitionContent, encodeLines, recordContent } from "./line.js";
import { OpenSegment } from "./open-segment.js";
import { SealedSegments } from "./sealed-segments.js";
import type { Backlog, Batch, DropReason, SpoolEvents } from "./types.js";

/** A segment is one batch for the database. */
const SEGMENT_BYTES = 1024 * 1024;
/** Room for a turn of wide calls. Only the pages that are written to take memory. */
const SCRATCH_BYTES = 8 * 1024 * 1024;
/** Writing more definitions at once would hold up the other calls. */
const QUESTIONS_A_TURN = 5000;

/** The records of one turn of the event loop. */
interface Group {
  records: string[];
  decisions: number;
  questions: Set<readonly IdentifiedQuestion[]>;
  written: Promise<boolean>;
}

/**
 * The crash-safe queue between the proxy and the database.
 *
 * - When `append` resolves with true, the record outlives the process; within 200 ms it outlives a power cut.
 * - A segment holds the definitions of all its records, and is deleted only after they are committed.
 * - A file is written by one run only, and never again after an error.
 * - When there is no room the newest records are dropped and counted. Nothing here throws into a call.
 */
export class Spool implements Backlog {
  private segment?: OpenSegment;
  private group?: Group;
  private readonly scratch = Buffer.allocUnsafe(SCRATCH_BYTES);
  private closings: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly sealed: SealedSegments,
    readonly maxBytes: number,
    private readonly events: SpoolEvents,
  ) {}

  /** The caller must hold the data folder's lock. */
  static async open(folder: string, maxBytes: number, events: SpoolEvents): Promise<Spool> {
    return new Spool(await SealedSegments.open(folder, events), maxBytes, events);
  }

  get bytes(): number {
    return this.sealed.bytes + (this.segment?.bytes ?? 0);
  }

  get sealedCount(): number {
    return this.sealed.count;
  }

  get oldestAgeMs(): number {
    return Math.max(0, Date.now() - (this.sealed.oldestWrittenAt ?? this.segment?.openedAt ?? Date.now()));
  }

  append(recordJson: string, decisions: number, questions: readonly IdentifiedQuestion[] = []): Promise<boolean> {
    if (questions.length > QUESTIONS_A_TURN) return this.appendInTurns(recordJson, decisions, questions);
    const group = this.group ?? this.startGroup();
    group.records.push(recordContent(recordJson, decisions));
    group.decisions += Math.max(1, decisions);
    group.questions.add(questions);
    return group.written;
  }

  oldest(): Promise<Batch | undefined> {
    if (this.sealed.count === 0) this.seal();
    return this.sealed.oldest();
  }

  /** Syncs everything, and gives the number of records that stay on disk. */
  async close(): Promise<number> {
    await this.group?.written;
    this.seal();
    await this.closings;
    return this.sealed.countRecords();
  }

  /** A call that is as wide as this fills a segment, so it has a write to itself. */
  private async appendInTurns(
    recordJson: string,
    decisions: number,
    questions: readonly IdentifiedQuestion[],
  ): Promise<boolean> {
    const parts: Buffer[] = [];
    for (let at = 0; at < questions.length; at += QUESTIONS_A_TURN) {
      await nextTurn();
      parts.push(encodeLines(questions.slice(at, at + QUESTIONS_A_TURN).map(definitionContent)));
    }
    await nextTurn();
    parts.push(encodeLines([recordContent(recordJson, decisions)]));
    return this.write(Buffer.concat(parts), 1, decisions);
  }

  private startGroup(): Group {
    const written = new Promise<boolean>((resolve) => setImmediate(() => resolve(this.writeGroup(group))));
    const group: Group = { records: [], decisions: 0, questions: new Set(), written };
    this.group = group;
    return group;
  }

  private writeGroup(group: Group): boolean {
    this.group = undefined;
    const definitions = this.newDefinitions(group);
    const bytes = encodeLines([...definitions.values(), ...group.records], this.scratch);
    const isWritten = this.write(bytes, group.records.length, group.decisions);
    if (isWritten) for (const key of definitions.keys()) this.segment?.defined.add(key);
    return isWritten;
  }

  private write(bytes: Buffer, records: number, decisions: number): boolean {
    if (this.bytes + bytes.length > this.maxBytes) return this.drop(decisions, "spool_full", "it is at `spool_max_mb`");
    try {
      const segment = this.segment ?? this.openSegment();
      segment.write(bytes, records);
      if (segment.bytes >= SEGMENT_BYTES) this.seal();
      return true;
    } catch (error) {
      this.seal();
      return this.drop(decisions, "disk_error", messageOf(error));
    }
  }

  private newDefinitions(group: Group): Map<string, string> {
    const definitions = new Map<string, string>();
    for (const questions of group.questions) {
      for (const question of questions) {
        // The same question may come with its wording from one project and without it from another.
        const key = question.hidden ? `${question.questionId} hidden` : question.questionId;
        if (this.segment?.defined.has(key) || definitions.has(key)) continue;
        definitions.set(key, definitionContent(question));
      }
    }
    return definitions;
  }

  private openSegment(): OpenSegment {
    const segment = new OpenSegment(this.sealed.nextPath(), (error) => {
      this.events.trouble("sync", `Cannot sync the spool to disk: ${messageOf(error)}`);
      if (this.segment === segment) this.seal();
    });
    this.segment = segment;
    return segment;
  }

  private seal(): void {
    const { segment } = this;
    if (!segment) return;
    this.segment = undefined;
    const { path, bytes, records, openedAt } = segment;
    if (bytes > 0) this.sealed.add({ path, bytes, records, writtenAt: openedAt });
    const closing = segment.close();
    this.closings = this.closings.then(() => closing);
  }

  private drop(decisions: number, reason: DropReason, cause: string): false {
    this.events.dropped(reason, decisions);
    this.events.trouble(reason, `Records are being dropped, because the spool takes no more: ${cause}.`);
    return false;
  }
}
