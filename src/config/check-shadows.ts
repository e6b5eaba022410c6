import { FORMAT_NAMES, FORMATS } from "../formats/index.js";
import { isFree } from "../pricing/charge.js";
import { priceFor } from "../pricing/cost.js";
import { SettingError } from "./schema.js";
import type { Project, Upstream } from "./types.js";

/** Refuses a shadow that could not be sent, or whose spending would have no bound. */
export function checkShadows(project: Project, upstreams: ReadonlyMap<string, Upstream>): void {
  const seen = new Set<string>();
  for (const [index, { upstream: name, model, max_usd_per_day }] of (project.shadows ?? []).entries()) {
    const fault = (field: string, problem: string): SettingError =>
      new SettingError(["projects", project.name, "shadows", index, field], problem);
    const upstream = upstreams.get(name);
    if (!upstream) throw fault("upstream", `expected one of ${[...upstreams.keys()].join(", ")}`);
    if (!FORMATS[upstream.format].shadowRoute) {
      const able = FORMAT_NAMES.filter((format) => FORMATS[format].shadowRoute);
      throw fault("upstream", `its format is ${upstream.format}, and a shadow needs one of ${able.join(", ")}`);
    }
    if (seen.has(`${name} ${model}`)) throw fault("model", "an earlier shadow has the same upstream and model");
    seen.add(`${name} ${model}`);
    if (max_usd_per_day !== undefined || upstream.isLoopback) continue;
    const price = priceFor(upstream, project, model);
    if (!price || !isFree(price)) {
      throw fault("max_usd_per_day", "required, unless the upstream is on loopback or the model's price is 0");
    }
  }
}
