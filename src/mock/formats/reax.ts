import { hash, type KeyObject, sign, verify } from "node:crypto";
import type { Json, JsonObject } from "../../formats/json.js";
import { objectAt, requestedModel } from "../answers.js";
import { type MockCall, type MockFormat, Refusal } from "../types.js";
import { decide } from "./systemone.js";

const MINER = "mock-miner";

export const reax: MockFormat = {
  answer(call) {
    const { body, settings } = call;
    if (settings.reaxCallerKey) checkSignatures(call, settings.reaxCallerKey);
    const request = body.schema === "reax.request.v2" ? objectAt(body.request, "request") : body;
    // The alias is always echoed, so a new model shows as a new revision.
    const revision = settings.model ?? "r1";
    const asked = { state: request.state, model: revision, questions: request.questions };
    const { answers, bill } = decide(call, asked, { decimals: 6, usdPerMillion: 0.05 });
    const usage = { input_tokens: bill.inputTokens, output_tokens: 0, decisions: bill.decisions };
    const common = { request_digest: hash("sha256", signedForm(body)), nonce: request.nonce ?? null };
    const response: JsonObject =
      settings.reaxVersion === 1
        ? {
            schema: "reax.response.v1",
            miner: MINER,
            ...common,
            result: {
              request_id: request.request_id ?? null,
              model: requestedModel(request, "default"),
              answers,
              usage,
              latency_ms: settings.latencyMs,
              tokenizer_version: "t1",
              model_revision: revision,
            },
          }
        : {
            schema: "reax.response.v2",
            miner_hotkey: MINER,
            serving_key_id: "mock-key",
            dispatch_id: `d_${call.id}`,
            ...common,
            manifest_sha256: hash("sha256", revision),
            answers,
            usage,
            completed_at_ms: Date.now(),
          };
    const signature = sign(null, Buffer.from(signedForm(response)), call.signingKey).toString("hex");
    return { body: { ...response, signature }, bill };
  },
  errorBody: (message) => ({ detail: message }),
};

function checkSignatures({ headers, bytes, body }: MockCall, callerKey: KeyObject): void {
  const transport = transportDocument(String(headers["reax-authorization"]));
  if (!isSigned(transport, callerKey)) throw new Refusal(401, "Reax-Authorization has a bad signature");
  if (!(Number(transport.expires_at_ms) > Date.now())) throw new Refusal(401, "Reax-Authorization has expired");
  if (transport.body_sha256 !== hash("sha256", bytes)) {
    throw new Refusal(401, "Reax-Authorization was signed for other body bytes");
  }
  if (!isSigned(body, callerKey)) throw new Refusal(401, "The envelope has a bad signature");
}

function transportDocument(header: string): JsonObject {
  try {
    return objectAt(JSON.parse(Buffer.from(header, "base64url").toString()), "Reax-Authorization");
  } catch {
    throw new Refusal(401, "Reax-Authorization is missing or unreadable");
  }
}

function isSigned({ signature, ...document }: JsonObject, key: KeyObject): boolean {
  return verify(null, Buffer.from(signedForm(document)), key, Buffer.from(String(signature), "hex"));
}

/** RFC 8785 alone. The form that decilog hashes also normalises text, which would break a signature. */
function signedForm(value: Json | undefined): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(signedForm)}]`;
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${signedForm(value[key])}`)}}`;
}
