import { spawn } from "node:child_process";
import { once } from "node:events";
import { startBare, startRecording } from "../rig/contenders.js";
import { openLoop } from "../rig/load.js";
import { interleaved, measure, percentile, printTable, rowsOf, saturate, using } from "../rig/measure.js";
import { scriptArgs } from "../rig/processes.js";
import { prefixOf, SHAPES } from "../rig/shapes.js";
import { everyProxy } from "./cpu.js";

const shape = SHAPES.three;
const PER_SECOND = 500;
const LARGE_PER_SECOND = 2;

async function timeSmallCalls(title, contenders, seconds, meanwhile = async () => {}) {
  for (const contender of contenders) await saturate(contender, shape, { calls: 10_000, seconds: 3 });
  const run = (contender) =>
    measure(contender, shape, async () => {
      const small = openLoop(contender.port, contender.requests(shape), { perSecond: PER_SECOND, seconds });
      const [latencies] = await Promise.all([small, meanwhile(contender)]);
      // A round's first second opens connections and wakes a process that has been idle.
      return { calls: latencies.length, latencies: latencies.slice(PER_SECOND) };
    });
  const runs = await interleaved(contenders, 3, run);
  const at = (contender, share) =>
    percentile(
      runs.get(contender).flatMap(({ latencies }) => latencies),
      share,
    );
  const rows = [];
  for (const contender of contenders) {
    const figures = [0.5, 0.99].flatMap((share) => [
      at(contender, share),
      at(contender, share) - at(contenders[0], share),
    ]);
    rows.push([contender.name, ...figures.map((ms) => ms.toFixed(2)), await rowsOf(contender)]);
  }
  printTable(title, ["Proxy", "p50, ms", "Added", "p99, ms", "Added", "Rows stored / expected"], rows);
}

export function latency(rig) {
  const title = `Latency at ${PER_SECOND} calls a second, open loop, 3 interleaved rounds`;
  return using(everyProxy(rig), (proxies) => timeSmallCalls(title, [rig.upstream, ...proxies], 8 * rig.scale));
}

export async function neighbours(rig) {
  for (const name of ["30 MiB image", "30 MiB state"].filter((name) => rig.only.test(name))) await beside(name, rig);
}

async function beside(name, { upstream, cluster, scale }) {
  const large = SHAPES[name];
  const seconds = 8 * scale;
  const sender = spawn(process.execPath, [...scriptArgs("large-bodies.ts"), name], {
    stdio: ["ignore", "inherit", "inherit", "ipc"],
  });
  await once(sender, "message");
  const sendLarge = async (contender) => {
    const path = `${contender.proxy ? `/${large.upstream}` : ""}${prefixOf(large)}${large.path}`;
    sender.send({ port: contender.port, path, perSecond: LARGE_PER_SECOND, seconds });
    const [calls] = await once(sender, "message");
    contender.expectedRows += calls * large.rows;
  };
  const title = `Latency of small calls beside ${LARGE_PER_SECOND} calls a second with a ${name}`;
  await using([startBare(upstream), startRecording(upstream, cluster)], (proxies) =>
    timeSmallCalls(title, [upstream, ...proxies], seconds, sendLarge),
  ).finally(() => sender.kill());
}
