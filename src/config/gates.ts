import * as z from "zod";
import { expected, section, share, text } from "./fields.js";

const shareOrByAnswer = z.union(
  [share, z.record(z.string(), share)],
  expected('a share from 0 to 1, or one for each answer: { "false": 0.97 }'),
);

const gate = section({
  model: text,
  question_id: text.regex(/^q_[\da-f]{32}$/, expected("q_ and 32 hex digits")).optional(),
  threshold: shareOrByAnswer,
  max_error: shareOrByAnswer.optional(),
  audit: share.optional(),
});

export const gates = z.record(z.string(), gate, expected("a mapping of question names to gates"));
