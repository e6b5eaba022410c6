import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { freePort } from "../../test/support/cluster.js";
import { spawnCli, tempFolder } from "../../test/support/decilog.js";
import { decilogConfig } from "../rig/contenders.js";
import { closedLoop, requestMaker } from "../rig/load.js";
import { percentile, printTable, whole } from "../rig/measure.js";
import { untilListening } from "../rig/processes.js";
import { prefixOf, SHAPES } from "../rig/shapes.js";

const STARTS = 5;
const shape = SHAPES.three;

/** From starting the process to the first reply through it, on a new data folder each time. */
export async function start({ upstream, cluster }) {
  const requests = requestMaker({ path: `/${shape.upstream}${prefixOf(shape)}${shape.path}`, body: shape.body() });
  const rows = [];
  for (const name of ["Postgres", "embedded"]) {
    const times = [];
    for (let round = 0; round < STARTS; round++) {
      const [cwd, port] = [tempFolder(), await freePort()];
      const database = name === "Postgres" ? await cluster.createDatabase() : undefined;
      const settings = { listen: port, admin_listen: 0, data_dir: "data", database_url: database?.url };
      writeFileSync(join(cwd, "decilog.yaml"), JSON.stringify({ ...decilogConfig(upstream), ...settings }));
      const startedAt = performance.now();
      const { child, exited } = spawnCli(["serve"], { cwd });
      await untilListening(port);
      await closedLoop(port, requests, { connections: 1, calls: 1 });
      times.push(performance.now() - startedAt);
      child.kill("SIGKILL");
      await exited;
      await database?.drop();
      rmSync(cwd, { recursive: true });
    }
    rows.push([name, whole(percentile(times, 0.5)), whole(Math.max(...times))]);
  }
  printTable(`Start to first forwarded call, ${STARTS} starts`, ["Database", "Median, ms", "Slowest, ms"], rows);
}
