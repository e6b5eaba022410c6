import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { freePort } from "../../test/support/cluster.js";
import { spawnCli, tempFolder } from "../../test/support/decilog.js";
import { decilogConfig, startRecording, startRelease } from "../rig/contenders.js";
import { closedLoop, requestMaker } from "../rig/load.js";
import { printTable, rowsOf, saturate, spread, using } from "../rig/measure.js";
import { memoryMib, untilListening } from "../rig/processes.js";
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
    rows.push([name, spread(times)]);
  }
  printTable(`Start to first forwarded call, ${STARTS} starts`, ["Database", "Milliseconds"], rows);
}

/** The embedded database on a new data folder, until it has stored its first calls. */
export async function embedded(rig) {
  const starters = [
    (dataDir) => startRelease({ ...rig, cluster: undefined }, { dataDir }),
    (dataDir) => startRecording(rig.upstream, undefined, { dataDir }),
  ];
  const rows = [];
  for (const begin of starters) {
    const dataDir = tempFolder();
    const startedAt = performance.now();
    await using([begin(dataDir)], async ([contender]) => {
      if (!contender) return;
      await saturate(contender, shape, { connections: 1, calls: 100 });
      const seconds = ((performance.now() - startedAt) / 1000).toFixed(1);
      rows.push([contender.name, seconds, memoryMib(contender.pid, "VmHWM"), await rowsOf(contender)]);
    });
    rmSync(dataDir, { recursive: true });
  }
  const header = ["Version", "Seconds to the first rows", "Peak memory, MiB", "Rows stored / expected"];
  printTable("The embedded database's first start", header, rows);
}
