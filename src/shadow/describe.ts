import type { Config, Project, Shadow, Upstream } from "../config/types.js";
import { priceFor } from "../pricing/cost.js";
import { dailyLimit } from "./allowance.js";

/** For each shadow, which data will go where, with whose credential, and at what cost. */
export function describeShadows({ projects, upstreams }: Config): string[] {
  return [...projects.values()].flatMap((project) =>
    (project.shadows ?? []).map((shadow) => describe(project, shadow, upstreams.get(shadow.upstream) as Upstream)),
  );
}

function describe(project: Project, shadow: Shadow, upstream: Upstream): string {
  const share = `${Number((shadow.share * 100).toPrecision(12))}%`;
  const questions = shadow.questions ? `the questions ${shadow.questions.join(", ")}` : "all the questions";
  const credential = upstream.apiKey?.projects.has(project.name)
    ? `They carry the api_key of ${upstream.name}.`
    : `They carry no credential, unless the app itself called ${upstream.name}: then they carry the app's.`;
  return [
    `${project.name}: the state and ${questions} of ${share} of decision calls go to ${shadow.model}`,
    `at ${upstream.name} (${upstream.origin}${upstream.basePath}).`,
    credential,
    costOf(project, shadow, upstream),
  ].join(" ");
}

function costOf(project: Project, shadow: Shadow, upstream: Upstream): string {
  const limitUsd = dailyLimit(project, shadow, upstream);
  if (limitUsd === undefined) return "They have no budget, as the model is free or on this machine.";
  const limit = `They stop at $${limitUsd} a day`;
  return priceFor(upstream, project, shadow.model)
    ? `${limit}.`
    : `${limit}, and at the first reply with no cost: ${shadow.model} has no price.`;
}
