import type { Json } from "./json.js";

export type QuestionType = "noul" | "choice" | "score";

/** `question/1`: what a question's id is the hash of. */
export type Definition = { schema: "question/1"; instructions: Json } & (
  | { type: "noul"; noul: { true: Json; false: Json } }
  | { type: "choice"; options: { value: Json; description: Json }[] }
  | { type: "score"; levels: { label: Json; description: Json }[] }
);

export type CallKind = "decision" | "chat" | "embedding" | "other";

/** What bears on a cost apart from text tokens. Those that a list price can have bear the library's names. */
export type Extra =
  | "input_audio_tokens"
  | "cache_audio_read_tokens"
  | "output_audio_tokens"
  | "output_image_tokens"
  | "web_searches"
  | "storage_searches"
  | "other_tool_calls"
  | "other_model_passes"
  /** In a call of several passes, the long-context rate goes by each one's own input. */
  | "largest_pass_tokens"
  /** 1 where a stream ended before its final counts. */
  | "unfinished";

/** What a reply says was used. The input includes cached and cache-write tokens, and the output includes reasoning. */
export interface Usage {
  input_tokens?: number;
  cached_tokens?: number;
  cache_write_tokens?: number;
  /** The part of the cache writes that is kept for an hour. */
  cache_write_1h_tokens?: number;
  output_tokens?: number;
  billed_decisions?: number;
  reported_cost_usd?: number;
  /** Absent for the vendor's standard tier. */
  service_tier?: string;
  extra_usage?: Partial<Record<Extra, number>>;
}
