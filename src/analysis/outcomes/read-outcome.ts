import { hash } from "node:crypto";
import { z } from "zod";
import { optionText, questionName } from "../../record/names.js";
import { clipped, storable } from "../../record/text.js";

export const MAX_OUTCOMES = 1000;
const MAX_TEXT_CHARACTERS = 256;
const MAX_LABEL_CHARACTERS = 10_000;

const text = z
  .string({ error: "must be a string" })
  .refine((value) => value !== "" && clipped(value, MAX_TEXT_CHARACTERS) === storable(value), {
    error: `must hold 1 to ${MAX_TEXT_CHARACTERS} characters`,
  })
  .overwrite(storable);

const DECISION_ID = "must be an id from X-Trimset-Decision-Id";
const TIME = "must be a time with a zone, such as 2026-03-01T12:00:00Z";

export const outcomeSchema = z
  .strictObject(
    {
      label: z
        .union([z.boolean(), z.number(), z.string().max(MAX_LABEL_CHARACTERS, "is too long for an option")], {
          error: "must be a boolean for a noul, the option for a choice, or the level's index for a score",
        })
        .describe("A boolean for a noul, the option for a choice, the level's index from 0 for a score."),
      decision_id: z
        .guid({ error: DECISION_ID })
        .refine((id) => !id.endsWith("0000"), `${DECISION_ID}; this one ends in 0000, as a request id does`)
        .toLowerCase()
        .nullish()
        .describe("The decision, from X-Trimset-Decision-Id."),
      external_ref: text.nullish().describe("With question, in place of decision_id."),
      // Cut as a decision's name is, so that a long one still matches.
      question: z
        .string({ error: "must be a question's name or id" })
        .overwrite(questionName)
        .nullish()
        .describe("A question's name, family or id."),
      outcome_id: text.nullish().describe("Default: a hash of the fields sent."),
      source: text.nullish().describe("Where the label came from. The source random marks a random sample."),
      // Postgres knows no year 0 and no zone beyond 15:59.
      observed_at: z.iso
        .datetime({ offset: true, error: TIME })
        .refine((time) => !/^0000|[+-](1[6-9]|2\d):\d\d$/.test(time), TIME)
        .nullish()
        .describe("When the truth became known. Default: the outcome's arrival."),
      schema: z.literal("outcome/1", { error: 'must be "outcome/1"' }).nullish(),
    },
    {
      error: (issue) =>
        issue.code === "unrecognized_keys"
          ? `unknown field ${JSON.stringify(issue.keys[0]?.slice(0, 64))}`
          : "an outcome must be an object",
    },
  )
  .refine(
    ({ decision_id, external_ref, question }) => decision_id || (external_ref && typeof question === "string"),
    "an outcome needs a decision_id, or an external_ref with a question",
  )
  .meta({
    description: "The true label of a decision. It may arrive before the decision does.",
    anyOf: [{ required: ["decision_id"] }, { required: ["external_ref", "question"] }],
    examples: [{ external_ref: "rf-1001", question: "fraud", label: false }],
  });

export function batchOf<Item extends z.ZodType>(outcome: Item): z.ZodObject<{ outcomes: z.ZodArray<Item> }> {
  const outcomes = z.array(outcome, "must be an array").max(MAX_OUTCOMES, `may hold at most ${MAX_OUTCOMES} at a time`);
  return z.object({ outcomes });
}

export const outcomesStoredSchema = z.object({
  stored: z.int(),
  duplicates: z.int(),
  rejected: z.array(z.object({ index: z.int(), message: z.string() })),
});

export type StoredOutcomes = z.output<typeof outcomesStoredSchema>;
type Outcome = z.output<typeof outcomeSchema> & { outcome_id: string; content_hash: string };

/** The outcome as it is to be stored, or what is wrong with it. */
export function readOutcome(sent: unknown): Outcome | string {
  const { data, error } = outcomeSchema.safeParse(sent);
  if (error) return error.issues.map(({ path, message }) => [...path, message].join(" ")).join("; ");
  const { decision_id, external_ref, question, source, observed_at } = data;
  const label = typeof data.label === "string" ? optionText(data.label) : data.label;
  const digest = hash("sha256", JSON.stringify([label, decision_id, external_ref, question, source, observed_at]));
  return { ...data, label, outcome_id: data.outcome_id ?? `o_${digest.slice(0, 32)}`, content_hash: `\\x${digest}` };
}
