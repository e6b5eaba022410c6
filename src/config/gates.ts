import * as z from "zod";
import { expected, number, section, share, text } from "./fields.js";

const limit = number("a share above 0 and below 1, such as 0.02", (value) => value > 0 && value < 1);

/** One figure for all answers, or one for each answer named. */
export type ByAnswer = number | Record<string, number>;

function oneOrByAnswer(figure: z.ZodType<number>, what: string): z.ZodType<ByAnswer> {
  const byAnswer = z
    .record(z.string(), figure)
    .refine((figures) => Object.keys(figures).length > 0, expected("at least one answer"));
  return z.union([figure, byAnswer], expected(what));
}

const gate = section({
  model: z.string(expected("the served model that was measured, such as jev-1.14.0")).pipe(text),
  question_id: text.regex(/^q_[\da-f]{32}$/, expected("q_ and 32 hex digits")).optional(),
  threshold: oneOrByAnswer(share, 'a share from 0 to 1, or one for each answer: { "false": 0.97 }'),
  max_error: oneOrByAnswer(limit, 'a share above 0 and below 1, or one for each answer: { "false": 0.02 }').optional(),
  audit: share.optional(),
}).refine(
  ({ threshold, max_error }) =>
    typeof threshold !== "object" ||
    typeof max_error !== "object" ||
    Object.keys(max_error).every((answer) => Object.hasOwn(threshold, answer)),
  { path: ["max_error"], error: "names an answer that has no threshold" },
);

export type Gate = z.output<typeof gate>;
export const gates = z.record(z.string(), gate, expected("a mapping of question names to gates"));
