import type { RecordArray } from "./record-array.js";

/** The undamaged contents of one sealed segment, still as JSON text. It holds until the next batch is asked for. */
export interface Batch {
  /** Each a `CallRecord`. */
  records: RecordArray;
  /** Each `{"question_id", "definition"}`, for the questions that the records use. */
  definitions: string[];
  /** Deletes the segment. Call it only after the commit. */
  remove(): Promise<void>;
}

/** The reading end of the spool. */
export interface Backlog {
  /** The oldest segment, sealing the open one if no other waits. It comes again until it is removed. */
  oldest(): Promise<Batch | undefined>;
  /** How many sealed segments wait. */
  readonly sealedCount: number;
}

export const DROP_REASONS = ["spool_full", "disk_error", "damaged"] as const;
export type DropReason = (typeof DROP_REASONS)[number];

export interface SpoolEvents {
  /** A call without decisions counts as one. */
  dropped(reason: DropReason, decisions: number): void;
  trouble(kind: string, message: string): void;
}
