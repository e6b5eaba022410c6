import { once } from "node:events";
import { createServer } from "node:net";
import { resolveConfig } from "../config/resolve.js";
import type { Address } from "../config/types.js";
import { UPSTREAM_PRICES } from "./shop.js";

/** The demo's whole config, in the shape of the file. Nothing in it comes from the user's file or environment. */
export async function demoSettings(dataDir: string, mockUrl: string): Promise<object> {
  const usual = resolveConfig({});
  const upstreams = Object.entries(UPSTREAM_PRICES).map(([name, prices]) => [
    name,
    { url: mockUrl, format: "systemone", prices },
  ]);
  return {
    listen: await usualOrFree(usual.listen),
    admin_listen: await usualOrFree(usual.adminListen),
    data_dir: dataDir,
    shutdown: { calls_s: 1, drain_s: 0 },
    upstreams: Object.fromEntries(upstreams),
  };
}

async function usualOrFree({ host, port }: Address): Promise<string> {
  const probe = createServer();
  try {
    await once(probe.listen({ host, port }), "listening");
  } catch {
    return `${host}:0`;
  }
  await once(probe.close(), "close");
  return `${host}:${port}`;
}
