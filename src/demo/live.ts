import { setTimeout as sleep } from "node:timers/promises";
import { request } from "undici";
import type { Mock } from "../mock/server.js";
import type { InventedCall, Inventor } from "./invent.js";
import { CANDIDATE, DESKS, requestBody } from "./shop.js";

const CALL_EVERY_MS = 2000;
const CALLS_BETWEEN_BURSTS = 90;
const BURST_CALLS = 24;
/** An outcome is posted this many calls after its decision. */
const OUTCOME_LAG_CALLS = 3;

/** Plays the shop's app: it calls the mock through the proxy, and reports the truth later. */
export class LiveTraffic {
  constructor(
    private readonly mock: Mock,
    private readonly candidate: Mock,
    private readonly service: { proxyUrl: string; adminUrl: string },
    private readonly inventor: Inventor,
  ) {}

  /** The upstream turns a run of calls away. */
  async burst(): Promise<void> {
    this.mock.configure({ errorRate: 1, errorStatus: 429, latencyMs: 0 });
    await Promise.all(Array.from({ length: BURST_CALLS }, () => this.send(this.inventor.call(0, DESKS[0]))));
    this.mock.configure({ errorRate: 0 });
  }

  async run(signal: AbortSignal): Promise<void> {
    const awaitingTruth: InventedCall[] = [];
    for (let calls = 1; !signal.aborted; calls++) {
      const call = this.inventor.call(0);
      // Calls go one at a time, so the mock can be told each one's answer.
      this.mock.configure({
        model: call.model,
        latencyMs: call.latencyMs,
        answer: ({ name }) => call.answers.get(name ?? "")?.probabilities,
      });
      this.candidate.configure({
        model: CANDIDATE.name,
        latencyMs: CANDIDATE.latencyMs,
        answer: ({ name }) => call.answers.get(name ?? "")?.ofCandidate,
      });
      await this.send(call);
      awaitingTruth.push(call);
      const due = awaitingTruth.length > OUTCOME_LAG_CALLS ? awaitingTruth.shift() : undefined;
      if (due?.labelled) await this.report(due);
      if (calls % CALLS_BETWEEN_BURSTS === 0) await this.burst();
      await sleep(CALL_EVERY_MS, undefined, { signal }).catch(() => {});
    }
  }

  private report({ reference, answers }: InventedCall): Promise<void> {
    const outcomes = [...answers].map(([question, { truth }]) => ({
      external_ref: reference,
      question,
      label: truth,
      source: "random",
    }));
    return post(`${this.service.adminUrl}/v1/outcomes`, JSON.stringify({ outcomes }));
  }

  private send({ desk, questions, reference, stateCharacters, tags }: InventedCall): Promise<void> {
    const body = requestBody(desk.model, questions, reference.padEnd(stateCharacters, " made-up text"));
    return post(`${this.service.proxyUrl}/${desk.upstream}/v1/systemone`, body, {
      "x-trimset-external-ref": reference,
      "x-trimset-tags": Object.entries(tags)
        .map((pair) => pair.join("="))
        .join(","),
    });
  }
}

async function post(url: string, body: string, headers: Record<string, string> = {}): Promise<void> {
  const reply = await request(url, {
    method: "POST",
    body,
    headers: { "content-type": "application/json", ...headers },
  });
  await reply.body.dump();
}
