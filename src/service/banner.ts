import type { Config } from "../config/types.js";
import { VERSION } from "../version.js";

/** What `serve` prints once it listens: where things are, and the base URLs to paste. */
export function banner(config: Config, proxyUrl: string, adminUrl: string): string {
  const base = config.keys.size > 0 ? `${proxyUrl}/p/<key>` : proxyUrl;
  const width = Math.max(...[...config.upstreams.keys()].map((name) => name.length));
  return [
    `decilog ${VERSION} is listening.`,
    "",
    `  proxy     ${proxyUrl}`,
    `  admin     ${adminUrl}`,
    `  database  ${config.databaseUrl ? "Postgres" : "embedded"}`,
    `  data      ${config.dataDir}`,
    "",
    "Point your app at it:",
    "",
    ...[...config.upstreams.values()].map(
      ({ name, appSettingText }) => `  ${name.padEnd(width)}  ${appSettingText.replaceAll("{url}", `${base}/${name}`)}`,
    ),
    "",
  ].join("\n");
}
