import type { Capture } from "../capture/capture.js";
import { ProxiedCall } from "../capture/proxied-call.js";
import { FORMATS } from "../formats/index.js";
import type { Metrics } from "../metrics/metrics.js";
import type { Tap } from "../proxy/tap.js";

/** For an error that comes before the upstream is known: the shape that the most clients can show. */
const ANY_CLIENT = { format: "systemone", isLocalRuntime: true } as const;

export function tapInto(capture: Capture, metrics: Metrics): Tap {
  return {
    ownHeaders: capture.calls.ownHeaders,
    open: (call) => new ProxiedCall(capture, call),
    meter: (upstream) => metrics.calls.meter(upstream?.name ?? "none"),
    errorBody(style = ANY_CLIENT, error) {
      const body = FORMATS[style.format].errorBody(error);
      return JSON.stringify(style.isLocalRuntime ? { error: error.message, ...body } : body);
    },
  };
}
