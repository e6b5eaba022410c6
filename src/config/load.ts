import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import { UserError } from "../errors.js";
import { isObject, type JsonObject, member } from "../formats/json.js";
import { readConfigFile, withVariables } from "./file.js";
import { PRESET_NAMES, presetNamed } from "./presets.js";
import { resolveConfig } from "./resolve.js";
import { SettingError } from "./schema.js";
import type { Config } from "./types.js";

export const DEFAULT_FILE = "decilog.yaml";
const URL_UPSTREAM = "default";

export interface Flags {
  config?: string;
  listen?: string;
  adminListen?: string;
  dataDir?: string;
  databaseUrl?: string;
  upstream?: string;
  format?: string;
}

const OVERRIDES = [
  { setting: "listen", flag: "listen", variable: "DECILOG_LISTEN" },
  { setting: "admin_listen", flag: "adminListen", variable: "DECILOG_ADMIN_LISTEN" },
  { setting: "data_dir", flag: "dataDir", variable: "DECILOG_DATA_DIR" },
  { setting: "database_url", flag: "databaseUrl", variable: "DATABASE_URL" },
] as const;

/** Flags beat the environment, which beats the file. */
export async function loadConfig(flags: Flags, env: NodeJS.ProcessEnv): Promise<Config> {
  const file = flags.config || env.DECILOG_CONFIG || (existsSync(DEFAULT_FILE) ? DEFAULT_FILE : undefined);
  const inFile = (file && (await readConfigFile(file))) ?? {};
  if (!isObject(inFile))
    throw new UserError(`${file}: expected a mapping of settings, such as \`listen: 127.0.0.1:8800\``);

  const fileHasSettings = Object.keys(inFile).length > 0;
  const overrides: JsonObject = {};
  const sources = new Map<PropertyKey | undefined, string>();
  for (const { setting, flag, variable } of OVERRIDES) {
    const value = flags[flag] || env[variable];
    if (!value) continue;
    overrides[setting] = value;
    sources.set(setting, flags[flag] ? `--${setting.replace("_", "-")}` : variable);
    delete inFile[setting];
  }
  if (flags.upstream) sources.set("upstreams", "--upstream");

  try {
    const settings = withVariables(inFile, env) as JsonObject;
    if (file && typeof settings.data_dir === "string" && settings.data_dir) {
      settings.data_dir = resolve(dirname(file), settings.data_dir.replace(/^~(?=\/|$)/, homedir()));
    }
    const config = resolveConfig({ ...settings, ...overrides, ...onlyUpstream(flags, settings) });
    if (env.DECILOG_REQUIRE_DATABASE && !config.databaseUrl) {
      throw new UserError("set DATABASE_URL: with DECILOG_REQUIRE_DATABASE set, the embedded database is not used");
    }
    return { ...config, file, fileHasSettings, secret: env.DECILOG_SECRET || undefined };
  } catch (error) {
    if (!(error instanceof SettingError)) throw error;
    throw new UserError(`${sources.get(error.path[0]) ?? file}: ${error.message}`);
  }
}

/** `--upstream` leaves one upstream, which every project then uses. */
function onlyUpstream({ upstream, format }: Flags, { upstreams, projects }: JsonObject): JsonObject {
  if (!upstream) {
    if (format) throw new UserError("--format goes with --upstream");
    return {};
  }
  const isUrl = upstream.includes("://");
  const configured = member(upstreams, upstream);
  if (!isUrl && configured === undefined && !presetNamed(upstream)) {
    throw new UserError(
      `--upstream: expected a URL that starts with http:// or https://, or one of ${PRESET_NAMES.join(", ")}`,
    );
  }
  const base = isUrl ? { url: upstream, format: "systemone" } : (configured as JsonObject | null | undefined);
  const unpinned = Object.entries(isObject(projects) ? projects : {}).map(([name, project]) => [
    name,
    isObject(project) ? { ...project, upstream: null } : project,
  ]);
  return {
    upstreams: { [isUrl ? URL_UPSTREAM : upstream]: { ...base, ...(format && { format }) } },
    projects: Object.fromEntries(unpinned),
  };
}
