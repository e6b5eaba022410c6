import { once } from "node:events";
import { createServer } from "node:net";
import { resolveConfig } from "../config/resolve.js";
import type { Address, Gate } from "../config/types.js";
import { CANDIDATE, UPSTREAM_PRICES } from "./shop.js";

export interface DemoPorts {
  listen?: string;
  adminListen?: string;
}

interface DemoUrls {
  mock: string;
  candidate: string;
  items: string;
}

/** With the gates that have been proven so far. */
export type DemoSettings = (gates?: Record<string, Gate>) => object;

/** The demo's whole config, in the shape of the file. Nothing in it comes from the user's file or environment. */
export async function demoSettings(dataDir: string, urls: DemoUrls, ports: DemoPorts): Promise<DemoSettings> {
  const usual = resolveConfig({});
  const upstreams = Object.entries(UPSTREAM_PRICES).map(([name, prices]) => [
    name,
    { url: name === CANDIDATE.upstream ? urls.candidate : urls.mock, format: "systemone", prices },
  ]);
  const listen = ports.listen ?? (await usualOrFree(usual.listen));
  const admin_listen = ports.adminListen ?? (await usualOrFree(usual.adminListen));
  const { upstream, name: model, question } = CANDIDATE;
  const shadows = [{ upstream, model, share: 1, questions: [question], max_usd_per_day: 1 }];
  return (gates) => ({
    listen,
    admin_listen,
    data_dir: dataDir,
    shutdown: { calls_s: 1, drain_s: 0 },
    upstreams: Object.fromEntries(upstreams),
    projects: { [usual.defaultProject.name]: { link: `${urls.items}/{external_ref}`, shadows, gates } },
  });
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
