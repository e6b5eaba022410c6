import { query } from "../../test/support/cluster.js";
import { startBare, startRecording } from "../rig/contenders.js";
import { closedLoop } from "../rig/load.js";
import { measure, printTable, rowsOf, saturate, times, using, whole } from "../rig/measure.js";
import { memoryMib } from "../rig/processes.js";
import { SHAPES } from "../rig/shapes.js";

const SAMPLES = 6;

/** Flat out for a minute, watching the backlog and the memory; then the disk that those rows take. */
export function sustained({ upstream, cluster, scale }) {
  const shape = SHAPES.three;
  const seconds = 60 * scale;
  return using([startBare(upstream), startRecording(upstream, cluster)], async ([bare, decilog]) => {
    for (const contender of [bare, decilog]) await saturate(contender, shape, { seconds: 2 });
    const floor = await saturate(bare, shape, { seconds });

    const samples = [];
    const sample = async () => {
      const [bytes, stored] = [await decilog.metric("spool_bytes"), await decilog.metric("records_stored_total")];
      samples.push([
        `${whole((samples.length + 1) * (seconds / SAMPLES))} s`,
        whole(stored),
        (bytes / 2 ** 20).toFixed(1),
        memoryMib(decilog.pid),
      ]);
    };
    const timer = setInterval(sample, (seconds * 1000) / SAMPLES - 10);
    const requests = decilog.requests(shape);
    const held = await measure(decilog, shape, () =>
      closedLoop(decilog.port, requests, { seconds }).finally(() => clearInterval(timer)),
    );

    const [{ bytes }] = await query(
      decilog.database.url,
      "select sum(pg_total_relation_size(oid)) as bytes from pg_class where relkind = 'r' and relnamespace = 'decilog'::regnamespace",
    );
    printTable(
      `Calls a second held for ${seconds} s, with the generator, the upstream and Postgres on the same cores`,
      [
        "Bare forwarder",
        "decilog",
        "Against bare",
        "Disk a decision, bytes",
        "Peak memory, MiB",
        "Rows stored / expected",
      ],
      [
        [
          whole(floor.perSecond),
          whole(held.perSecond),
          times(held.perSecond / floor.perSecond),
          whole(bytes / decilog.expectedRows),
          memoryMib(decilog.pid, "VmHWM"),
          await rowsOf(decilog),
        ],
      ],
    );
    printTable("During that run", ["After", "Decisions stored", "Backlog, MiB", "Memory, MiB"], samples);
  });
}
