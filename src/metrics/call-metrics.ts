import type { Counter } from "prom-client";
import { type CallMeter, STATUS_OF_FAILURE } from "../proxy/tap.js";
import type { Cell, Instruments, Tally, Timer } from "./instruments.js";

const UPSTREAM_SECONDS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300];
const OVERHEAD_SECONDS = [0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5];
const COMMON_ERROR_STATUSES = [400, 401, 403, 404, 408, 413, 422, 429, 500, 502, 503, 504, 529];

/** What the proxy counts of every call, whatever its method and whatever its bodies hold. */
export class CallMetrics {
  readonly errors: Counter;
  private readonly requests: Tally;
  private readonly duration: (upstream: string) => Timer;
  private readonly overhead: (upstream: string) => Timer;
  private readonly meters = new Map<string, CallMeter>();

  constructor(make: Instruments) {
    const byStatus = "Calls by the status of their reply; 499 if the client left first.";
    this.requests = make.tally("requests", byStatus, ["upstream", "code"]);
    this.errors = make.counter("upstream_errors", "Calls that the upstream failed.", ["upstream", "reason", "code"]);
    this.duration = make.timer("upstream_duration", "Time to a reply's last byte.", UPSTREAM_SECONDS);
    this.overhead = make.timer("overhead", "Time spent reading and spooling a call.", OVERHEAD_SECONDS);
  }

  startAtZero(upstream: string): void {
    this.meter(upstream);
    for (const code of [200, ...COMMON_ERROR_STATUSES]) this.requests.cell({ upstream, code });
    for (const code of COMMON_ERROR_STATUSES) this.errors.inc({ upstream, reason: "status", code }, 0);
    for (const [reason, code] of Object.entries(STATUS_OF_FAILURE)) {
      this.errors.inc({ upstream, reason, code }, 0);
    }
  }

  meter(upstream: string): CallMeter {
    return this.meters.get(upstream) ?? this.newMeter(upstream);
  }

  private newMeter(upstream: string): CallMeter {
    const byStatus: Record<number, Cell> = {};
    const duration = this.duration(upstream);
    const overhead = this.overhead(upstream);
    const meter: CallMeter = {
      replied: (code) => {
        byStatus[code] ??= this.requests.cell({ upstream, code });
        byStatus[code].value++;
      },
      failed: (reason, code) => this.errors.inc({ upstream, reason, code }),
      timed: (upstreamMs, overheadMs) => {
        duration(upstreamMs);
        overhead(overheadMs);
      },
    };
    this.meters.set(upstream, meter);
    return meter;
  }
}
