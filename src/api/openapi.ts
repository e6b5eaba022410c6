import * as z from "zod";
import { batchOf, outcomeSchema, outcomesStoredSchema } from "../analysis/outcomes/read-outcome.js";
import { sampleReply, sampleRequest } from "../analysis/samples/request.js";
import type { Scope } from "../config/types.js";
import { exchangeSchema } from "../record/exchange.js";
import { VERSION } from "../version.js";
import { errorBody, exchangeIds, health } from "./replies.js";

/** The schemas that check each request and give each reply its type. */
const SHAPES = {
  Outcome: outcomeSchema,
  Outcomes: z.union([outcomeSchema, batchOf(outcomeSchema)]),
  OutcomesStored: outcomesStoredSchema,
  SampleRequest: sampleRequest,
  Sample: sampleReply,
  Exchange: exchangeSchema,
  ExchangeIds: exchangeIds,
  Health: health,
  Error: errorBody,
};
type Shape = keyof typeof SHAPES;
type Replies = Record<number, [description: string, body?: Shape]>;

interface Route {
  operationId: string;
  summary: string;
  /** Absent for a route that is open to all. */
  scope?: Scope;
  /** Absent for a GET. */
  body?: Shape;
  replies: Replies;
}

const DATABASE_DOWN: Replies = { 503: ["The database is down. Retry-After says how long to wait.", "Error"] };
const BAD_BODY: Replies = {
  400: ["The body is not as described. The message names the field.", "Error"],
  413: ["The body is too large.", "Error"],
};
const NO_ACCESS: Replies = {
  401: ["decilog has keys, and this is not one of them.", "Error"],
  403: ["The key lacks the scope or, with no keys, the Host or Origin is foreign.", "Error"],
};

const ROUTES: Record<string, Route> = {
  "/v1/outcomes": {
    operationId: "storeOutcomes",
    summary: "Store true labels",
    scope: "write",
    body: "Outcomes",
    replies: {
      200: ["All are committed.", "OutcomesStored"],
      207: ["Some were rejected; the rest are committed.", "OutcomesStored"],
      ...DATABASE_DOWN,
    },
  },
  "/v1/samples": {
    operationId: "drawSample",
    summary: "Draw decisions at random for people to label",
    scope: "write",
    body: "SampleRequest",
    replies: {
      200: ["The decisions to label.", "Sample"],
      404: ["There is no such question.", "Error"],
      ...DATABASE_DOWN,
    },
  },
  "/v1/exchanges": {
    operationId: "recordExchange",
    summary: "Record a call that the proxy did not see",
    scope: "write",
    body: "Exchange",
    replies: {
      202: ["It is in the spool.", "ExchangeIds"],
      503: ["The spool is full or failing, or memory is used up. Retry-After says how long to wait.", "Error"],
    },
  },
  "/metrics": {
    operationId: "metrics",
    summary: "Prometheus metrics",
    scope: "metrics",
    replies: { 200: ["The text format."] },
  },
  "/healthz": { operationId: "health", summary: "Liveness", replies: { 200: ["The process lives.", "Health"] } },
  "/readyz": {
    operationId: "readiness",
    summary: "Readiness, whatever the state of the database and the spool",
    replies: { 200: ["It takes calls.", "Health"], 503: ["It is starting or shutting down.", "Health"] },
  },
};

const uri = (shape: string): string => `#/components/schemas/${shape}`;

function contentOf(shape: Shape | undefined): object {
  return shape
    ? { "application/json": { schema: { $ref: uri(shape) } } }
    : { "text/plain": { schema: { type: "string" } } };
}

function pathItemOf({ operationId, summary, scope, body, replies }: Route): object {
  const all = Object.entries({ ...replies, ...(body && BAD_BODY), ...(scope && NO_ACCESS) });
  const responses = all.map(([status, [description, shape]]) => [status, { description, content: contentOf(shape) }]);
  return {
    [body ? "post" : "get"]: {
      operationId,
      summary: scope ? `${summary} (scope ${scope})` : summary,
      // The empty entry stands for a decilog with no keys.
      security: scope ? [{ bearer: [] }, { basic: [] }, {}] : [],
      requestBody: body && { required: true, content: contentOf(body) },
      responses: Object.fromEntries(responses),
    },
  };
}

const registry = z.registry<{ id: string }>();
for (const [id, shape] of Object.entries(SHAPES)) registry.add(shape, { id });
const { schemas } = z.toJSONSchema(registry, { io: "input", uri });
// zod also makes each `uri` an `$id`, which JSON Schema does not allow to be a fragment.
for (const schema of Object.values(schemas)) delete schema.$id;

export const openApiDocument = {
  openapi: "3.1.0",
  info: { title: "decilog admin API", version: VERSION, license: { name: "MIT", identifier: "MIT" } },
  paths: Object.fromEntries(Object.entries(ROUTES).map(([path, route]) => [path, pathItemOf(route)])),
  components: {
    schemas,
    securitySchemes: {
      bearer: { type: "http", scheme: "bearer" },
      basic: { type: "http", scheme: "basic", description: "Any user name, with the key as the password." },
    },
  },
};
