import * as z from "zod";
import { FORMAT_NAMES } from "../formats/index.js";
import { isRequestId } from "./ids.js";

const MAX_LATENCY_MS = 1e9;
const MODEL = "expected text such as <repo>@<revision>";
const LATENCY = "expected a number of milliseconds, 0 or more";
const TS = "expected a time with its offset, such as 2026-11-30T14:05:00Z, or seconds or milliseconds since 1970";
const ID = "expected a UUIDv7 whose last 16 bits are zero";

const body = z.union([z.looseObject({}), z.string()], "expected an object, or its JSON text");

const fields = {
  format: z.enum(FORMAT_NAMES, `expected one of ${FORMAT_NAMES.join(", ")}`),
  request: body.describe("The request in that format, or its JSON text."),
  response: body.describe("Likewise. For systemone, the bare answers will do."),
  model: z
    .string(MODEL)
    .min(1, MODEL)
    .nullish()
    .describe("The served model, as <repository>@<revision>. Required with bare answers."),
  ts: z
    .union([z.iso.datetime({ offset: true, error: TS }), z.number(TS).positive(TS)], TS)
    .nullish()
    .describe("When the call was made, at most ten years ago. Default: the time in request_id, else now."),
  upstream: z
    .string("expected the name of an upstream")
    .nullish()
    .describe("The configured upstream that answered, whose prices then apply. Default: in-process."),
  latency_ms: z.number(LATENCY).min(0, LATENCY).max(MAX_LATENCY_MS, LATENCY).nullish(),
  tags: z.looseObject({}, "expected an object of text values").nullish().describe("A bad tag is dropped alone."),
  external_ref: z.string("expected text").nullish().describe("The app's own name for the item decided on."),
  request_id: z
    .string(ID)
    .toLowerCase()
    .refine(isRequestId, ID)
    .nullish()
    .describe("A UUIDv7 whose last 16 bits are zero, at most an hour ahead. The same one is recorded once."),
};

/** The body of `POST /v1/exchanges`. */
export const exchangeSchema = z
  .strictObject(fields, {
    error: ({ code }) =>
      code === "unrecognized_keys" ? `unknown field; expected ${Object.keys(fields).join(", ")}` : "expected an object",
  })
  .meta({
    description: "A call that the proxy did not see.",
    examples: [
      {
        format: "systemone",
        request: {
          state: { refund_id: "rf-1001" },
          questions: { fraud: { type: "noul", instructions: "Is this refund request fraudulent?" } },
        },
        response: { fraud: { type: "noul", noul: 0.12 } },
        model: "acme/refund-check@4f2a9c1",
        external_ref: "rf-1001",
      },
    ],
  });
