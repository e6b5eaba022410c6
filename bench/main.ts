// npm run bench -- [section ...|all] [--scale 0.5] [--only <shape pattern>]. docs/performance.md gives the method.
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { hasPostgres, query, startPostgres } from "../test/support/cluster.js";
import { startUpstream } from "./rig/contenders.js";
import { api, commands } from "./sections/admin.js";
import { busy } from "./sections/busy.js";
import { cpu } from "./sections/cpu.js";
import { latency, neighbours } from "./sections/latency.js";
import { shapes } from "./sections/shapes.js";
import { start } from "./sections/start.js";
import { sustained } from "./sections/sustained.js";

const SECTIONS = { cpu, sustained, latency, neighbours, busy, start, shapes, api, commands };

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { scale: { type: "string", default: "1" }, only: { type: "string", default: "" } },
});
const names = positionals.includes("all") ? Object.keys(SECTIONS) : positionals.length > 0 ? positionals : ["cpu"];
if (!names.every((name) => name in SECTIONS))
  throw new Error(`the sections are: all, ${Object.keys(SECTIONS).join(", ")}`);
if (!hasPostgres || process.platform !== "linux") throw new Error("the benchmarks need Linux and Postgres's binaries");

const [upstream, cluster] = await Promise.all([startUpstream(), startPostgres()]);
try {
  const [{ server_version }] = await query(cluster.url, "show server_version");
  console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.versions.node}, Postgres ${server_version}`);
  for (const name of names) {
    await SECTIONS[name]({ upstream, cluster, scale: Number(values.scale), only: new RegExp(values.only) });
  }
} finally {
  await Promise.all([upstream.stop(), cluster.close()]);
}
