import { FORMATS } from "../formats/index.js";
import type { Metrics } from "../metrics/metrics.js";
import type { Tap } from "../proxy/tap.js";
import { CallRecording } from "./call-recording.js";
import type { Recorder } from "./recorder.js";

/** For an error that comes before the upstream is known: the shape that the most clients can show. */
const ANY_CLIENT = { format: "systemone", plainErrors: true } as const;

export function recordingTap(recorder: Recorder, metrics: Metrics): Tap {
  return {
    open: (call) => new CallRecording(recorder, call),
    meter: (upstream) => metrics.upstream(upstream?.name ?? "none"),
    upstreamFailed({ project, upstream }, reason, code) {
      metrics.upstream(upstream.name).upstreamFailed(reason, code);
      metrics.errorCounts.add({ project: project.name, upstream: upstream.name, reason, code });
    },
    errorBody(style = ANY_CLIENT, error) {
      const body = FORMATS[style.format].errorBody(error);
      return JSON.stringify(style.plainErrors ? { error: error.message, ...body } : body);
    },
  };
}
