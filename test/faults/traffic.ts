import { setTimeout as sleep } from "node:timers/promises";
import { Agent, request } from "undici";
import { PATIENCE_MS } from "../support/patience.js";

const QUESTIONS = {
  fraud: { type: "noul", instructions: "Is this refund request fraudulent?" },
  team: { type: "choice", instructions: "Which team?", criteria: { billing: "Money", shipping: "Parcels" } },
  urgency: { type: "score", instructions: "How urgent?", criteria: ["low", "medium", "high"] },
};

/** One three-question call. Gives its ids once the whole answer has arrived, and throws otherwise. */
export async function decide(url, { state = "a refund", questions = QUESTIONS, dispatcher } = {}) {
  const { statusCode, headers, body } = await request(`${url}/v1/systemone`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ model: "jev-latest", state, questions }),
    dispatcher,
  });
  const text = await body.text();
  if (statusCode !== 200) throw new Error(`${statusCode}: ${text}`);
  return headers["x-trimset-decision-id"].split(/, ?/);
}

/** Clients that call `urlOf()` without end and keep every id they receive. */
export function startTraffic(urlOf, { clients = 4, pauseMs = 40 } = {}) {
  const dispatcher = new Agent();
  let stopped = false;
  let sent = 0;
  const traffic = {
    ids: [],
    latencies: [],
    failures: 0,
    /** Resolves when this many more calls have been answered. */
    async more(calls) {
      const wanted = traffic.latencies.length + calls;
      await until(() => traffic.latencies.length >= wanted, `${calls} more calls`);
    },
    async stop() {
      stopped = true;
      await Promise.all(running);
      await dispatcher.destroy();
    },
  };
  const running = Array.from({ length: clients }, async () => {
    while (!stopped) {
      const started = performance.now();
      try {
        traffic.ids.push(...(await decide(urlOf(), { state: `refund ${sent++}`, dispatcher })));
        traffic.latencies.push(performance.now() - started);
        if (pauseMs > 0) await sleep(pauseMs * 2 * Math.random());
      } catch {
        traffic.failures++;
        await sleep(50);
      }
    }
  });
  return traffic;
}

export async function until(isSo, what, timeoutMs = PATIENCE_MS) {
  for (const started = performance.now(); !(await isSo()); await sleep(50)) {
    if (performance.now() - started > timeoutMs) throw new Error(`Timed out waiting for ${what}`);
  }
}
