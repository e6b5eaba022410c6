import type { Config, Upstream } from "../../config/types.js";

/** What passes between the proxy's thread and the admin thread. */

export interface ThreadSettings {
  config: Config;
  proxyUrl: string;
  logLevel: string;
  isTerminal: boolean;
}

export interface SentRequest {
  id: number;
  url: string;
  method: string;
  headers: Record<string, string>;
  body?: ArrayBuffer;
}

export interface SentReply {
  id: number;
  status: number;
  headers: [name: string, value: string][];
  body: ArrayBuffer | null;
}

/** Functions cannot cross, so each upstream's `appSetting` goes as a template. */
export function packed(config: Config): Config {
  return withSettings(config, (setting) => setting("{url}") as never);
}

export function unpacked(config: Config): Config {
  return withSettings(config, (template) => (url) => String(template).replaceAll("{url}", url));
}

function withSettings(config: Config, change: (setting: Upstream["appSetting"]) => Upstream["appSetting"]): Config {
  const upstreams = [...config.upstreams.values()].map((each) => ({ ...each, appSetting: change(each.appSetting) }));
  return { ...config, upstreams: new Map(upstreams.map((each) => [each.name, each])) };
}

export type Order = SentRequest | { config: Config } | "close";
