// npm run bench -- [section ...|all] [--scale 0.5] [--only <shape pattern>] [--without Portkey]
// docs/performance.md gives the method.
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { hasPostgres, query, startPostgres } from "../test/support/cluster.js";
import { startUpstream } from "./rig/contenders.js";
import { api, commands, outcomes } from "./sections/admin.js";
import { busy } from "./sections/busy.js";
import { cpu, features } from "./sections/cpu.js";
import { fresh } from "./sections/fresh.js";
import { latency, neighbours } from "./sections/latency.js";
import { headlines, shapes } from "./sections/shapes.js";
import { embedded, start } from "./sections/start.js";
import { sustained } from "./sections/sustained.js";

const USUAL = { headlines, fresh, features, embedded, outcomes };
const SECTIONS = { ...USUAL, cpu, shapes, sustained, latency, neighbours, busy, start, api, commands };

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    scale: { type: "string", default: "1" },
    only: { type: "string", default: "" },
    without: { type: "string", multiple: true, default: [] },
  },
});
const named = positionals.length > 0 ? positionals : Object.keys(USUAL);
const names = named.includes("all") ? Object.keys(SECTIONS) : named;
if (!names.every((name) => name in SECTIONS))
  throw new Error(`the sections are: all, ${Object.keys(SECTIONS).join(", ")}`);
if (!hasPostgres || process.platform !== "linux") throw new Error("the benchmarks need Linux and Postgres's binaries");

const [upstream, cluster] = await Promise.all([startUpstream(), startPostgres()]);
try {
  const [{ server_version }] = await query(cluster.url, "show server_version");
  console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.versions.node}, Postgres ${server_version}`);
  console.log("A figure is the median of its rounds, with their range in brackets.");
  const rig = {
    upstream,
    cluster,
    scale: Number(values.scale),
    only: new RegExp(values.only),
    without: values.without,
  };
  for (const name of names) {
    const startedAt = performance.now();
    await SECTIONS[name](rig);
    console.log(`\n(${name} took ${Math.round((performance.now() - startedAt) / 1000)} s)`);
  }
} finally {
  await Promise.all([upstream.stop(), cluster.close()]);
}
