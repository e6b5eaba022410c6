import * as z from "zod";
import { MAX_OUTCOMES, outcomeSchema, outcomesStoredSchema } from "../analysis/outcomes/read-outcome.js";
import { sampleReply, sampleRequest } from "../analysis/samples/request.js";
import { exchangeSchema } from "../record/exchange.js";
import { VERSION } from "../version.js";
import { errorBody, exchangeIds, health } from "./replies.js";

const SHAPES = {
  Outcome: outcomeSchema,
  OutcomesStored: outcomesStoredSchema,
  SampleRequest: sampleRequest,
  Sample: sampleReply,
  Exchange: exchangeSchema,
  ExchangeIds: exchangeIds,
  Health: health,
  Error: errorBody,
};

/** What `toJSONSchema` cannot give: a refinement, and the example of a schema that transforms its input. */
const ADDITIONS: Record<string, object> = {
  Outcome: {
    description: "The true label of a decision. It may arrive before the decision does.",
    anyOf: [{ required: ["decision_id"] }, { required: ["external_ref", "question"] }],
    examples: [{ external_ref: "rf-1001", question: "fraud", label: false }],
  },
};

const shape = (name: keyof typeof SHAPES): object => ({ $ref: `#/components/schemas/${name}` });
const json = (description: string, schema: object): object => ({
  description,
  content: { "application/json": { schema } },
});
const failure = (description: string): object => json(description, shape("Error"));

const ACCESS_FAILURES = {
  401: failure("decilog has keys, and this is not one of them."),
  403: failure("The key lacks the scope or, with no keys, the Host or Origin is foreign."),
};

function write(operationId: string, summary: string, body: object, responses: object, whenBusy: string): object {
  const retryAfter = { description: "Seconds to wait.", schema: { type: "integer" } };
  return {
    post: {
      operationId,
      summary: `${summary} (scope write)`,
      requestBody: { required: true, content: { "application/json": { schema: body } } },
      responses: {
        ...responses,
        400: failure("The body is not as described. The message names the field."),
        ...ACCESS_FAILURES,
        413: failure("The body is too large."),
        503: { ...failure(whenBusy), headers: { "Retry-After": retryAfter } },
      },
    },
  };
}

const OUTCOME_BATCH = {
  type: "object",
  required: ["outcomes"],
  properties: { outcomes: { type: "array", maxItems: MAX_OUTCOMES, items: shape("Outcome") } },
};

export const openApiDocument = {
  openapi: "3.1.0",
  info: { title: "decilog admin API", version: VERSION, license: { name: "MIT", identifier: "MIT" } },
  // The empty entry stands for a decilog with no keys.
  security: [{ bearer: [] }, { basic: [] }, {}],
  paths: {
    "/v1/outcomes": write(
      "storeOutcomes",
      "Store true labels",
      { oneOf: [shape("Outcome"), OUTCOME_BATCH] },
      {
        200: json("All are committed.", shape("OutcomesStored")),
        207: json("Some were rejected; the rest are committed.", shape("OutcomesStored")),
      },
      "The database is down.",
    ),
    "/v1/samples": write(
      "drawSample",
      "Draw decisions at random for people to label",
      shape("SampleRequest"),
      { 200: json("The decisions to label.", shape("Sample")), 404: failure("There is no such question.") },
      "The database is down.",
    ),
    "/v1/exchanges": write(
      "recordExchange",
      "Record a call that the proxy did not see",
      shape("Exchange"),
      { 202: json("It is in the spool.", shape("ExchangeIds")) },
      "The spool is full or failing, or memory for bodies is used up.",
    ),
    "/metrics": {
      get: {
        operationId: "metrics",
        summary: "Prometheus metrics (scope metrics)",
        responses: {
          200: { description: "The text format.", content: { "text/plain": { schema: { type: "string" } } } },
          ...ACCESS_FAILURES,
        },
      },
    },
    "/healthz": {
      get: {
        operationId: "health",
        summary: "Liveness",
        security: [],
        responses: { 200: json("The process lives.", shape("Health")) },
      },
    },
    "/readyz": {
      get: {
        operationId: "readiness",
        summary: "Readiness, whatever the state of the database and the spool",
        security: [],
        responses: {
          200: json("It takes calls.", shape("Health")),
          503: json("It is starting or shutting down.", shape("Health")),
        },
      },
    },
  },
  components: {
    schemas: Object.fromEntries(
      Object.entries(SHAPES).map(([name, schema]) => [
        name,
        { ...z.toJSONSchema(schema, { io: "input" }), ...ADDITIONS[name] },
      ]),
    ),
    securitySchemes: {
      bearer: { type: "http", scheme: "bearer" },
      basic: { type: "http", scheme: "basic", description: "Any user name, with the key as the password." },
    },
  },
};
