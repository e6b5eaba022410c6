import { STATUS_CODES } from "node:http";
import type { Registry } from "prom-client";
import type { Config, Key } from "../../config/types.js";

export interface UpstreamError {
  upstream: string;
  /** A status, or why there was none. */
  cause: string;
  calls: number;
}

/**
 * The calls that failed since this process started, commonest first. They leave no row, and their counters know no
 * project, so the answer is undefined for a key that would learn of other projects' traffic from them.
 */
export async function upstreamErrors(
  registry: Registry,
  config: Config,
  key: Key | undefined,
): Promise<UpstreamError[] | undefined> {
  if (key && !key.scopes.has("metrics") && config.projects.size > 1) return undefined;
  const metric = await registry.getSingleMetric("decilog_upstream_errors_total")?.get();
  return (metric?.values ?? [])
    .filter(({ value }) => value > 0)
    .map(({ labels: { upstream, reason, code }, value }) => ({
      upstream: String(upstream),
      cause: reason === "status" ? `${code} ${STATUS_CODES[String(code)] ?? ""}` : String(reason),
      calls: value,
    }))
    .sort((a, b) => b.calls - a.calls);
}
