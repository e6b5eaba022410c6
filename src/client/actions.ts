import type { Action } from "../record/types.js";
import type { ReplyHeaders } from "./types.js";

const HEADER = "x-decilog-action";

/**
 * What the gate said of a question in a reply that came through the proxy. Give the response, its headers, or the value
 * of `X-Decilog-Action`. Where it said nothing, the answer goes to a person.
 */
export function actionIn(reply: ReplyHeaders, question: string): Action {
  const pairs = headerOf(reply)
    .split(",")
    .map((pair) => pair.trim().replaceAll("&", "%26"));
  const [first, ...repeats] = new URLSearchParams(pairs.join("&")).getAll(question);
  // Two questions of one call may share a name.
  return repeats.every((action) => action === first) ? asAction(first) : "review";
}

export function asAction(value: unknown): Action {
  return value === "auto" || value === "audit" ? value : "review";
}

function headerOf(reply: unknown): string {
  if (typeof reply !== "object" || reply === null) return String(reply ?? "");
  if ("headers" in reply) return headerOf(reply.headers);
  if ("get" in reply && typeof reply.get === "function") return String(reply.get(HEADER) ?? "");
  return String(Object.entries(reply).find(([name]) => name.toLowerCase() === HEADER)?.[1] ?? "");
}
