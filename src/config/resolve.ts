import { resolve } from "node:path";
import envPaths from "env-paths";
import { FORMATS } from "../formats/index.js";
import { priceListAt } from "../pricing/list-prices.js";
import { checkShadows } from "./check-shadows.js";
import { isLoopback } from "./loopback.js";
import { PRESET_NAMES, presetNamed } from "./presets.js";
import { type ProjectSettings, parseSettings, SettingError, type Settings, type UpstreamSettings } from "./schema.js";
import type { Config, Key, Project, Upstream } from "./types.js";

const DEFAULTS = {
  listen: { host: "127.0.0.1", port: 8800 },
  admin_listen: { host: "127.0.0.1", port: 8801 },
  log_level: "info",
  spool_max_mb: 4096,
  copy_max_mb: 256,
  max_reply_header_bytes: 16_000,
  shutdown: { delay_s: 0, calls_s: 15, drain_s: 10 },
  project: "default",
  proxy_max_body_mb: 8,
  // Longer than any client's own, so that decilog is never the one to give up on a call.
  timeout_s: 660,
} as const;

export const DEFAULT_MAX_BODY_BYTES = bytes(DEFAULTS.proxy_max_body_mb);

/** Checks settings in the shape of the config file, and fills in the defaults. */
export function resolveConfig(raw: unknown): Config {
  const settings = parseSettings(raw);
  const projects = projectsOf(settings);
  const upstreams = upstreamsOf(settings, projects);
  for (const { name, upstream } of projects.values()) {
    if (upstream !== undefined) mustName(upstreams, upstream, ["projects", name, "upstream"]);
  }
  for (const project of projects.values()) checkShadows(project, upstreams);
  const keys = keysOf(settings, projects);
  if (settings.auth && keys.size > 0) throw new SettingError(["auth"], "`auth: none` cannot stand beside `keys`");
  const shutdown = { ...DEFAULTS.shutdown, ...settings.shutdown };
  return {
    listen: settings.listen ?? DEFAULTS.listen,
    adminListen: settings.admin_listen ?? DEFAULTS.admin_listen,
    dataDir: resolve(settings.data_dir ?? envPaths("decilog", { suffix: "" }).data),
    databaseUrl: settings.database_url,
    logLevel: settings.log_level ?? DEFAULTS.log_level,
    retentionDays: settings.retention_days,
    spoolMaxBytes: bytes(settings.spool_max_mb ?? DEFAULTS.spool_max_mb),
    copyMaxBytes: bytes(settings.copy_max_mb ?? DEFAULTS.copy_max_mb),
    maxReplyHeaderBytes: settings.max_reply_header_bytes ?? DEFAULTS.max_reply_header_bytes,
    shutdown: { delayMs: shutdown.delay_s * 1000, callsMs: shutdown.calls_s * 1000, drainMs: shutdown.drain_s * 1000 },
    openToAll: settings.auth === "none",
    allowedHosts: new Set(settings.allowed_hosts?.map((host) => host.toLowerCase())),
    upstreams,
    projects,
    defaultProject: defaultAmong(projects) ?? projectOf(DEFAULTS.project, {}),
    keys,
  };
}

function projectsOf({ projects = {} }: Settings): Map<string, Project> {
  const listed = Object.entries(projects);
  const entries = listed.length > 0 ? listed : [[DEFAULTS.project, {}] as const];
  return new Map(entries.map(([name, settings]) => [name, projectOf(name, settings)]));
}

function projectOf(name: string, settings: ProjectSettings): Project {
  const { proxy_max_body_mb, prices = {}, keep_tags, wording, gates, ...asGiven } = settings;
  return {
    name,
    ...asGiven,
    maxBodyBytes: proxy_max_body_mb && bytes(proxy_max_body_mb),
    prices: new Map(Object.entries(prices)),
    keepTags: keep_tags,
    hidesWording: wording === "hash",
    gates: gates && new Map(Object.entries(gates)),
  };
}

function defaultAmong(projects: Map<string, Project>): Project | undefined {
  return projects.size === 1 ? [...projects.values()][0] : projects.get(DEFAULTS.project);
}

function upstreamsOf({ upstreams }: Settings, projects: Map<string, Project>): Map<string, Upstream> {
  const entries = upstreams ? Object.entries(upstreams) : PRESET_NAMES.map((name) => [name, {}] as const);
  if (entries.length === 0)
    throw new SettingError(["upstreams"], "expected at least one; leave it out for the built-ins");
  return new Map(entries.map(([name, settings]) => [name, upstreamOf(name, settings, projects)]));
}

function upstreamOf(name: string, settings: UpstreamSettings, projects: Map<string, Project>): Upstream {
  const preset = presetNamed(settings.preset ?? name);
  const { url = preset?.url, format = preset?.format } = settings;
  if (!url || !format) {
    const problem = `required, because "${name}" has no \`preset\` and is none of ${PRESET_NAMES.join(", ")}`;
    throw new SettingError(["upstreams", name, url ? "format" : "url"], problem);
  }
  const { origin, pathname, hostname } = new URL(url);
  const inOwnFormat = preset?.format === format ? preset : undefined;
  return {
    name,
    origin,
    basePath: pathname.replace(/\/+$/, ""),
    format,
    timeoutMs: Math.ceil((settings.timeout_s ?? DEFAULTS.timeout_s) * 1000),
    maxBodyBytes: preset ? bytes(preset.maxBodyMb) : DEFAULT_MAX_BODY_BYTES,
    prices: new Map(Object.entries(settings.prices ?? {})),
    priceList: preset ? preset.priceList : priceListAt(url),
    apiKey: apiKeyOf(name, settings, projects),
    isLocalRuntime: preset?.isLocalRuntime ?? false,
    isLoopback: isLoopback(hostname),
    appSettingText: inOwnFormat?.appSetting ?? FORMATS[format].appSetting,
  };
}

function apiKeyOf(name: string, settings: UpstreamSettings, projects: Map<string, Project>): Upstream["apiKey"] {
  const path = ["upstreams", name, "projects"];
  if (settings.api_key === undefined) {
    if (settings.projects) throw new SettingError(path, "lists who may use `api_key`, which is not set");
    return undefined;
  }
  const listed = settings.projects ?? (projects.size === 1 ? [...projects.keys()] : []);
  if (listed.length === 0) throw new SettingError(path, "required with `api_key`: list the projects that may use it");
  for (const [index, project] of listed.entries()) mustName(projects, project, [...path, index]);
  return { value: settings.api_key, projects: new Set(listed) };
}

function keysOf({ keys = [] }: Settings, projects: Map<string, Project>): Map<string, Key> {
  const resolved = new Map<string, Key>();
  for (const [index, { name, project = defaultAmong(projects)?.name, scopes, sha256 }] of keys.entries()) {
    const hash = sha256.toLowerCase();
    if (resolved.has(hash)) throw new SettingError(["keys", index, "sha256"], "the same as an earlier key's");
    resolved.set(hash, {
      name,
      project: mustName(projects, project, ["keys", index, "project"]),
      scopes: new Set(scopes),
    });
  }
  return resolved;
}

function mustName<T>(known: Map<string, T>, name: string | undefined, path: PropertyKey[]): T {
  const found = known.get(name ?? "");
  if (!found) throw new SettingError(path, `expected one of ${[...known.keys()].join(", ")}`);
  return found;
}

function bytes(mebibytes: number): number {
  return Math.floor(mebibytes * 1024 * 1024);
}
