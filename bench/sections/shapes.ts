import { startBare, startRecording } from "../rig/contenders.js";
import { interleaved, printTable, rowsOf, saturate, times, using, whole } from "../rig/measure.js";
import { memoryMib } from "../rig/processes.js";
import { SHAPES } from "../rig/shapes.js";

/** Every kind of call, each through a new pair of processes so that the memory is its own. */
export async function shapes({ upstream, cluster, scale, only }) {
  const rows = [];
  for (const [name, shape] of Object.entries(SHAPES).filter(([name]) => only.test(name))) {
    await using([startBare(upstream), startRecording(upstream, cluster, shape)], async (pair) => {
      const runs = await interleaved(pair, 2, (contender) => saturate(contender, shape, { seconds: 2 * scale }));
      const [bare, decilog] = pair.map((contender) => runs.get(contender).at(-1));
      const costs = [whole(bare.cpu), whole(decilog.cpu), times(decilog.cpu / bare.cpu), whole(decilog.databaseCpu)];
      rows.push([name, ...costs, memoryMib(pair[1].pid, "VmHWM"), await rowsOf(pair[1])]);
    });
  }
  const header = [
    "Call",
    "Bare, µs",
    "decilog, µs",
    "Against bare",
    "Postgres, µs",
    "Peak memory, MiB",
    "Rows stored / expected",
  ];
  printTable("CPU a call by shape, after a warm-up round", header, rows);
}
