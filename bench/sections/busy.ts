import { spawn } from "node:child_process";
import { availableParallelism } from "node:os";
import { startBare, startRecording, startRelease } from "../rig/contenders.js";
import { printTable, rowsOf, saturate, using } from "../rig/measure.js";
import { SHAPES } from "../rig/shapes.js";

/** One call at a time, while other programs want every core, as a model on the same host does. */
export function busy(rig) {
  const { upstream, cluster, scale } = rig;
  return using([startBare(upstream), startRelease(rig), startRecording(upstream, cluster)], async (proxies) => {
    const spin = () => spawn(process.execPath, ["-e", "for (;;);"], { stdio: "ignore" });
    const others = Array.from({ length: availableParallelism() }, spin);
    const rows = [];
    try {
      for (const name of ["three", "100 KiB state", "8 MiB state"]) {
        const row = [name];
        for (const proxy of proxies) {
          const { perSecond } = await saturate(proxy, SHAPES[name], { connections: 1, seconds: 3 * scale });
          row.push((1000 / perSecond).toFixed(1));
        }
        rows.push([...row, await rowsOf(proxies.at(-1))]);
      }
    } finally {
      for (const other of others) other.kill();
    }
    printTable(
      "A call's mean time on a busy host",
      ["Call", ...proxies.map(({ name }) => `${name}, ms`), "Rows stored / expected"],
      rows,
    );
  });
}
