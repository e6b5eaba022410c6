import type { Capture } from "../capture/capture.js";
import type { Upstream } from "../config/types.js";
import { Connections } from "../proxy/connections.js";
import type { CallRecord } from "../record/types.js";
import type { ShadowPlan } from "./plan.js";
import { ShadowCall } from "./shadow-call.js";
import type { Skip } from "./skips.js";

const LEAST_PAUSE_S = 60;
const LONGEST_PAUSE_S = 3600;

/** Sends shadows on connections of their own, so that they never take one from the app. */
export class Sender {
  private readonly connections = new Connections(process.env);
  private readonly inFlight = new Set<ShadowCall>();
  private readonly pausedUntil = new Map<string, number>();
  private isStopped = false;

  constructor(private readonly capture: Capture) {}

  /** A 429, to the app or to a shadow, means that the upstream has no room for shadows. */
  backOff({ upstream, retry_after_s = 0 }: CallRecord): void {
    const until = Date.now() + Math.min(Math.max(retry_after_s, LEAST_PAUSE_S), LONGEST_PAUSE_S) * 1000;
    this.pausedUntil.set(upstream, Math.max(until, this.pausedUntil.get(upstream) ?? 0));
  }

  isBackingOff({ name }: Upstream): boolean {
    return Date.now() < (this.pausedUntil.get(name) ?? 0);
  }

  async send(plan: ShadowPlan): Promise<CallRecord | Skip> {
    if (this.isStopped) return "busy";
    return new Promise((resolve) => {
      const call = new ShadowCall(plan, this.capture, (record) => {
        this.inFlight.delete(call);
        resolve(record);
      });
      this.inFlight.add(call);
      call.send(this.connections);
    });
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    for (const call of this.inFlight) call.cutOff();
    await this.connections.close();
  }
}
