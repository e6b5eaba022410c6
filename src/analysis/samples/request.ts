import { z } from "zod";
import { storable } from "../../record/text.js";
import { MAX_NAMED_ANSWERS } from "../thresholds/goal.js";

const MAX_SAMPLE_SIZE = 10_000;

const SIZE = `must be a whole number from 1 to ${MAX_SAMPLE_SIZE}`;
const LIMIT = 'must be a share between 0 and 1, or one for each answer: {"false": 0.005}';

const name = z
  .string({ error: "must be a string" })
  .min(1, "must not be empty")
  .refine((text) => text === storable(text), "holds a character that no name can have");
const errorRate = z.number().min(1e-6, LIMIT).lt(1, LIMIT);
const byAnswer = z
  .record(name, errorRate)
  .refine((limits) => Object.keys(limits).length > 0, LIMIT)
  .refine(
    (limits) => Object.keys(limits).length <= MAX_NAMED_ANSWERS,
    `must name at most ${MAX_NAMED_ANSWERS} answers`,
  );

export const sampleRequest = z
  .strictObject({
    question: name.describe("A question's name, family or id."),
    size: z.int({ error: SIZE }).min(1, SIZE).max(MAX_SAMPLE_SIZE, SIZE),
    max_error: z
      .union([errorRate, byAnswer], { error: LIMIT })
      .nullish()
      .describe("Draw where labels help this limit most."),
    model: name.nullish().describe("The served model. By default, the one that answered last."),
    against: name.nullish().describe("Draw only where this candidate model disagrees."),
  })
  .refine(({ max_error, against }) => !(max_error && against), "send max_error or against, not both")
  .transform(({ max_error, model, against, ...rest }) => ({
    ...rest,
    max_error: max_error ?? undefined,
    model: model ?? undefined,
    against: against ?? undefined,
  }));

export const sampleReply = z.object({
  decisions: z.array(
    z.object({
      decision_id: z.uuid(),
      external_ref: z.string().nullable(),
      link: z.string().nullable(),
      question_name: z.string().nullish().describe("The member, in the sample of a family."),
    }),
  ),
});
