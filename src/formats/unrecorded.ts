/** Why part of a call is missing from its row: the closed list that logs, metrics and docs share. */
export const UNRECORDED_REASONS = [
  "wrong_format",
  "invalid_json",
  "bad_encoding",
  "bad_multipart",
  "too_large",
  "too_complex",
  "too_many_questions",
  "memory",
  "unreadable_reply",
  "cut_reply",
  "early_reply",
  "abandoned",
  "shutdown",
  "internal",
] as const;
export type UnrecordedReason = (typeof UNRECORDED_REASONS)[number];

/** The cause never quotes a body. */
export interface Unrecorded {
  unrecorded: UnrecordedReason;
  cause: string;
  /** The requested model, where that much could be read. */
  model?: string;
}

export class UnreadableBody extends Error {
  constructor(
    readonly reason: UnrecordedReason,
    cause: string,
  ) {
    super(cause);
  }
}
