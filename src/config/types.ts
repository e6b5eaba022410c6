import type { FormatName } from "../formats/index.js";
import type { LogLevel } from "../log.js";
import type { PriceTable } from "../pricing/types.js";
import type { Gate } from "./gates.js";
import type { Shadow } from "./shadows.js";

export type { ByAnswer, Gate } from "./gates.js";
export type { Shadow };

export const SCOPES = ["proxy", "write", "read", "metrics"] as const;
export type Scope = (typeof SCOPES)[number];

export interface Address {
  host: string;
  port: number;
}

export interface Upstream {
  name: string;
  origin: string;
  /** The path of the upstream's URL, with no slash at its end. */
  basePath: string;
  format: FormatName;
  timeoutMs: number;
  maxBodyBytes: number;
  prices: PriceTable;
  priceList?: string;
  /** Sent in place of the app's credential, for these projects only. */
  apiKey?: { value: string; projects: ReadonlySet<string> };
  /** Ollama or Ollaya: a server of local models, whose clients show only a string under `error`. */
  isLocalRuntime: boolean;
  isLoopback: boolean;
  /** The app setting that points a client at it, with `{url}` for the proxy's URL for this upstream. */
  appSettingText: string;
}

export interface Project {
  name: string;
  upstream?: string;
  maxBodyBytes?: number;
  prices: PriceTable;
  /** Tags that stay on a call when it is erased by its reference or by another tag. */
  keepTags?: readonly string[];
  /** `wording: hash`: the text of questions is kept out of the spool and the database. */
  hidesWording?: boolean;
  /** The URL of an item, with `{external_ref}` in it. */
  link?: string;
  /** By question or family. */
  gates?: ReadonlyMap<string, Gate>;
  shadows?: readonly Shadow[];
}

export interface Key {
  name: string;
  project: Project;
  scopes: ReadonlySet<Scope>;
}

export interface Config {
  /** The file it was read from, if any. */
  file?: string;
  fileHasSettings?: boolean;
  listen: Address;
  adminListen: Address;
  dataDir: string;
  /** Absent: the embedded database. */
  databaseUrl?: string;
  secret?: string;
  logLevel: LogLevel;
  retentionDays?: number;
  spoolMaxBytes: number;
  maxReplyHeaderBytes: number;
  /** Memory for copies of bodies, across all calls. */
  copyMaxBytes: number;
  shutdown: { delayMs: number; callsMs: number; drainMs: number };
  /** `auth: none`: listening beyond loopback without keys is meant. */
  openToAll: boolean;
  allowedHosts: ReadonlySet<string>;
  upstreams: ReadonlyMap<string, Upstream>;
  projects: ReadonlyMap<string, Project>;
  /** Where calls belong when there are no keys. */
  defaultProject: Project;
  /** By the hex SHA-256 of the key. */
  keys: ReadonlyMap<string, Key>;
}
