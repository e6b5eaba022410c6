import type { JsonObject } from "../../formats/json.js";
import { answerer, keyed, labelsOf, mapValues, servedModel } from "../answers.js";
import { type MockFormat, Refusal } from "../types.js";

const USD_PER_DECISION = 0.0001;
const TYPES = { check: "noul", pick: "choice", scale: "score" } as const;
const ERROR_TYPES: Record<number, string> = { 401: "unauthorized", 411: "length_required", 503: "overloaded" };

export const iryx: MockFormat = {
  answer(call) {
    if (call.headers["transfer-encoding"]) throw new Refusal(411, "Send Content-Length: chunked uploads are refused.");
    const model = servedModel(call, "iryx-1");
    const answer = answerer(call, { state: call.body.context, model }, 4);
    const results = mapValues(call.body.decisions, "decisions", (decision, name): JsonObject | undefined => {
      const { kind, prompt: instructions } = decision;
      if (kind !== "check" && kind !== "pick" && kind !== "scale") {
        throw new Refusal(400, `decisions.${name}.kind must be pick, check or scale`);
      }
      const field = kind === "pick" ? "options" : "levels";
      const labels = kind === "check" ? ["yes", "no"] : labelsOf(decision[field], `decisions.${name}.${field}`);
      const given = answer({ name, type: TYPES[kind], instructions, size: labels.length });
      if (!given) return undefined;
      const { probabilities, best, confidence, score } = given;
      if (kind === "check") return { kind, value: probabilities[0] ?? null };
      const spectrum = keyed(labels, probabilities);
      if (kind === "pick") return { kind, value: labels[best] ?? null, confidence, spectrum };
      return { kind, value: score, level: labels[Math.round(score)] ?? null, spectrum };
    });
    const decisions = Object.keys(results).length;
    const { id, settings } = call;
    return {
      headers: { "X-Request-Id": `req_${id}`, "Cache-Control": "no-store" },
      body: {
        id: `dec_${id}`,
        object: "decision",
        model,
        results,
        usage: { decisions },
        latency_ms: settings.latencyMs,
      },
      bill: { decisions, usd: decisions * USD_PER_DECISION },
    };
  },
  errorBody: (message, status, id) => ({
    error: { type: ERROR_TYPES[status] ?? "invalid_request", message },
    id: `req_${id}`,
  }),
};
