import type { Json, JsonObject } from "../../formats/json.js";
import { type Answer, answerer, keyed, labelsOf, objectAt, requestedModel } from "../answers.js";
import { type MockFormat, type MockQuestion, Refusal } from "../types.js";

const USD_PER_DECISION = 0.0001;

const ERROR_TYPES: Record<number, string> = { 401: "unauthorized", 411: "length_required", 503: "overloaded" };

export const iryx: MockFormat = {
  answer(call) {
    if (call.headers["transfer-encoding"]) throw new Refusal(411, "Send Content-Length: chunked uploads are refused.");
    const model = call.settings.model ?? requestedModel(call.body, "iryx-1");
    const answer = answerer(call, { state: call.body.context, model }, 4);
    const asked = Object.entries(objectAt(call.body.decisions, "decisions"));
    const results = asked.flatMap(([name, decision]): [string, Json][] => {
      const result = answerOne(name, objectAt(decision, `decisions.${name}`), answer);
      return result ? [[name, result]] : [];
    });
    return {
      headers: { "X-Request-Id": `req_${call.id}`, "Cache-Control": "no-store" },
      body: {
        id: `dec_${call.id}`,
        object: "decision",
        model,
        results: Object.fromEntries(results),
        usage: { decisions: results.length },
        latency_ms: call.settings.latencyMs,
      },
      bill: { decisions: results.length, usd: results.length * USD_PER_DECISION },
    };
  },
  errorBody: (message, status, id) => ({
    error: { type: ERROR_TYPES[status] ?? "invalid_request", message },
    id: `req_${id}`,
  }),
};

function answerOne(
  name: string,
  { kind, prompt: instructions, options, levels }: JsonObject,
  answer: (question: MockQuestion) => Answer | undefined,
): JsonObject | undefined {
  switch (kind) {
    case "check": {
      const given = answer({ name, type: "noul", instructions, size: 2 });
      return given && { kind, value: given.probabilities[0] ?? null };
    }
    case "pick": {
      const labels = labelsOf(options, `decisions.${name}.options`);
      const given = answer({ name, type: "choice", instructions, size: labels.length });
      if (!given) return undefined;
      const spectrum = keyed(labels, given.probabilities);
      return { kind, value: labels[given.best] ?? null, confidence: given.confidence, spectrum };
    }
    case "scale": {
      const labels = labelsOf(levels, `decisions.${name}.levels`);
      const given = answer({ name, type: "score", instructions, size: labels.length });
      if (!given) return undefined;
      const spectrum = keyed(labels, given.probabilities);
      return { kind, value: given.score, level: labels[Math.round(given.score)] ?? null, spectrum };
    }
    default:
      throw new Refusal(400, `decisions.${name}.kind must be pick, check or scale`);
  }
}
