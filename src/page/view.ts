import type { Child } from "hono/jsx";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { linkTo } from "../analysis/samples/link.js";
import type { Config } from "../config/types.js";
import type { Database } from "../store/connection/database.js";
import type { Links } from "./links.js";
import type { Query } from "./parameters.js";
import type { Period } from "./period.js";

/** All that a view may draw on. */
export interface PageRequest {
  database: Database;
  proxyUrl: string;
  config: Config;
  /** The projects that the reader may see; undefined for all. */
  allowedProjects: string[] | undefined;
  /** The projects to show; undefined for all. Every query must be given them. */
  projects: string[] | undefined;
  query: Query;
  period: Period;
  links: Links;
}

export interface View {
  title: string;
  content: Child;
  status?: ContentfulStatusCode;
}

/** Whether these rows need to say which project each is of. */
export function spansProjects({ projects, config }: PageRequest, rows: { project: string }[]): boolean {
  return !projects && (config.projects.size > 1 || rows.some(({ project }) => project !== rows[0]?.project));
}

/** A project that has left the config may still have rows, and they are shown. */
export function isUnknownProject({ projects, config }: PageRequest): boolean {
  return projects?.some((name) => !config.projects.has(name)) ?? false;
}

/** Where on the team's own site the item that a call was about is. */
export function itemLink(
  { config }: PageRequest,
  call: { project: string; external_ref: string | null },
): string | undefined {
  return linkTo(config.projects.get(call.project)?.link, call.external_ref) ?? undefined;
}
