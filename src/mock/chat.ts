import type { Json } from "../formats/json.js";
import { listAt, objectAt, servedModel, tokensIn } from "./answers.js";
import type { Bill, MockCall } from "./types.js";

export const WORDS = ["This", " reply", " comes", " from", " the", " mock."];
export const TEXT = WORDS.join("");

/** USD per million tokens. A vendor's model has its list price, and any other the last. */
const PRICES = [
  { model: /^gpt-6-luna/, input: 0.1, cached: 0.01, output: 0.5 },
  { model: /^gemini-2\.5-flash$/, input: 0.3, cached: 0.03, output: 2.5 },
  { model: /^/, input: 3, cached: 0.3, output: 15 },
] as const;
const TIERS: Record<string, number> = { flex: 0.5, priority: 2 };

interface Chat {
  model: string;
  fresh: number;
  cached: number;
  bill: Partial<Bill>;
}

/** A chat whose turns are `messages`. */
export function readChat(call: MockCall): Chat {
  const turns = listAt(call.body.messages, "messages").map((turn) => objectAt(turn, "each of messages"));
  const system = call.body.system ?? turns.find((turn) => turn.role === "system")?.content;
  return chatOf(
    call,
    system,
    turns.filter((turn) => turn.role !== "system"),
  );
}

/** The system prompt counts as cached. */
export function chatOf(call: MockCall, system: Json | undefined, prompt: Json | undefined, requested = "chat-1"): Chat {
  const model = servedModel(call, requested);
  const price = PRICES.find((listed) => listed.model.test(model)) ?? PRICES[2];
  const cached = system === undefined ? 0 : tokensIn(system);
  const fresh = tokensIn(prompt);
  const standard = (fresh * price.input + cached * price.cached + WORDS.length * price.output) / 1e6;
  const usd = standard * (TIERS[String(call.body.service_tier)] ?? 1);
  return { model, fresh, cached, bill: { inputTokens: fresh + cached, outputTokens: WORDS.length, usd } };
}

export function sse(event: { type: string }): string {
  return `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;
}
