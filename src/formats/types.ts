import type { Json } from "./json.js";

export type QuestionType = "noul" | "choice" | "score";

/** `question/1`: what a question's id is the hash of. */
export type Definition = { schema: "question/1"; instructions: Json } & (
  | { type: "noul"; noul: { true: Json; false: Json } }
  | { type: "choice"; options: { value: Json; description: Json }[] }
  | { type: "score"; levels: { label: Json; description: Json }[] }
);

/** What a reply says was used. Cached and cache-write tokens are part of the input. */
export interface Usage {
  input_tokens?: number;
  cached_tokens?: number;
  cache_write_tokens?: number;
  output_tokens?: number;
  billed_decisions?: number;
  reported_cost_usd?: number;
}
