import { FORMAT_NAMES } from "../formats/index.js";
import { VERSION } from "../version.js";

const text = (description: string): object => ({ type: "string", description });
const uuid = (description: string): object => ({ type: "string", format: "uuid", description });
const count = (description: string): object => ({ type: "integer", minimum: 0, description });
const schema = (name: string): object => ({ $ref: `#/components/schemas/${name}` });
const json = (description: string, body: object): object => ({
  description,
  content: { "application/json": { schema: body } },
});
const failure = (description: string): object => json(description, schema("Error"));
const record = (properties: Record<string, object>): object => ({
  type: "object",
  required: Object.keys(properties),
  properties,
});

const HEALTH = record({ status: { type: "string" } });

const ACCESS_FAILURES = {
  401: failure("decilog has keys, and this is not one of them."),
  403: failure("The key lacks the scope or, with no keys, the Host or Origin is foreign."),
};

const WRITE_FAILURES = {
  400: failure("The body is not as described. The message names the field."),
  ...ACCESS_FAILURES,
  413: failure("The body is too large."),
};

const tryLater = (description: string): object => ({
  ...failure(description),
  headers: { "Retry-After": { description: "Seconds to wait.", schema: { type: "integer" } } },
});

const SCHEMAS = {
  Outcome: {
    type: "object",
    description: "The true label of a decision. It may arrive before the decision does.",
    required: ["label"],
    additionalProperties: false,
    anyOf: [{ required: ["decision_id"] }, { required: ["external_ref", "question"] }],
    properties: {
      label: {
        type: ["boolean", "string", "number"],
        description: "A boolean for a noul, the option for a choice, the level's index for a score.",
      },
      decision_id: uuid("From X-Trimset-Decision-Id. It beats a reference."),
      external_ref: text("Labels the latest decision with this reference, for each wording and served model."),
      question: text("With external_ref: the question's name or id."),
      outcome_id: text("Makes a repeat harmless. Default: a hash of the fields sent."),
      source: text("Where the label came from."),
      observed_at: { type: "string", format: "date-time", description: "The latest wins. Default: its arrival." },
      schema: { const: "outcome/1" },
    },
    examples: [{ external_ref: "rf-1001", question: "fraud", label: false }],
  },
  OutcomesStored: record({
    stored: count("New outcomes, committed."),
    duplicates: count("Outcomes that were already stored."),
    rejected: { type: "array", items: record({ index: count("Its place in the batch."), message: text("Why.") }) },
  }),
  Exchange: {
    type: "object",
    description: "A call that the proxy did not see.",
    required: ["format", "request", "response"],
    additionalProperties: false,
    properties: {
      format: { enum: FORMAT_NAMES },
      request: { type: ["object", "string"], description: "The request in that format, or its JSON text." },
      response: { type: ["object", "string"], description: "Likewise. For systemone, the bare answers will do." },
      model: text("The served model, as <repository>@<revision>. Required with bare answers."),
      latency_ms: { type: "number", minimum: 0 },
      tags: { type: "object", additionalProperties: { type: "string" }, description: "A bad tag is dropped alone." },
      external_ref: text("The app's own name for the item decided on."),
      request_id: uuid("A UUIDv7 whose last 16 bits are zero, at most an hour ahead. The same one is recorded once."),
    },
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
  },
  ExchangeIds: record({
    request_id: uuid("The call's id."),
    decision_ids: { type: "array", items: uuid("One per question, in the order asked. An id does not promise a row.") },
  }),
  Error: record({ error: record({ message: text("For people."), code: text("For programs.") }) }),
};

const OUTCOME_BATCH = record({ outcomes: { type: "array", maxItems: 1000, items: schema("Outcome") } });

export const openApiDocument = {
  openapi: "3.1.0",
  info: { title: "decilog admin API", version: VERSION, license: { name: "MIT", identifier: "MIT" } },
  // The empty entry stands for a decilog with no keys.
  security: [{ bearer: [] }, { basic: [] }, {}],
  paths: {
    "/v1/outcomes": {
      post: {
        operationId: "storeOutcomes",
        summary: "Store true labels (scope write)",
        requestBody: {
          required: true,
          ...json("One outcome or a batch.", { oneOf: [schema("Outcome"), OUTCOME_BATCH] }),
        },
        responses: {
          200: json("All are committed.", schema("OutcomesStored")),
          207: json("Some were rejected; the rest are committed.", schema("OutcomesStored")),
          ...WRITE_FAILURES,
          503: tryLater("The database is down."),
        },
      },
    },
    "/v1/exchanges": {
      post: {
        operationId: "recordExchange",
        summary: "Record a call to a model in the app's own process (scope write)",
        requestBody: { required: true, ...json("The call.", schema("Exchange")) },
        responses: {
          202: json("It is in the spool.", schema("ExchangeIds")),
          ...WRITE_FAILURES,
          503: tryLater("The spool is full or failing, or memory for bodies is used up."),
        },
      },
    },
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
        responses: { 200: json("The process lives.", HEALTH) },
      },
    },
    "/readyz": {
      get: {
        operationId: "readiness",
        summary: "Readiness, whatever the state of the database and the spool",
        security: [],
        responses: { 200: json("It takes calls.", HEALTH), 503: json("It is starting or shutting down.", HEALTH) },
      },
    },
  },
  components: {
    schemas: SCHEMAS,
    securitySchemes: {
      bearer: { type: "http", scheme: "bearer" },
      basic: { type: "http", scheme: "basic", description: "Any user name, with the key as the password." },
    },
  },
};
