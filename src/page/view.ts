import type { Child } from "hono/jsx";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Config } from "../config/types.js";
import type { Database } from "../store/connection/database.js";
import type { Query } from "./parameters.js";

export interface PageServices {
  database: Database;
  proxyUrl: string;
}

/** All that a view may draw on. */
export interface PageRequest extends PageServices {
  config: Config;
  /** The projects to show; undefined for all. Every query must be given them. */
  projects: string[] | undefined;
  query: Query;
}

export interface View {
  title: string;
  content: Child;
  status?: ContentfulStatusCode;
}
