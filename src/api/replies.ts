import * as z from "zod";

/** The replies that the API makes itself. The others stand beside the code that fills them. */

export const errorBody = z.object({
  error: z.object({ message: z.string().describe("For people."), code: z.string().describe("For programs.") }),
});
export type ErrorBody = z.infer<typeof errorBody>;

export const exchangeIds = z.object({
  request_id: z.uuid().describe("The call's id."),
  decision_ids: z.array(z.uuid()).describe("One per question, in the order asked. An id does not promise a row."),
  actions: z
    .record(z.string(), z.string())
    .optional()
    .describe("What the gate says of each gated question, by name: auto, audit or review."),
});
export type ExchangeIds = z.infer<typeof exchangeIds>;

export const health = z.object({ status: z.enum(["ok", "ready", "starting", "stopping"]) });
