import { startBare, startPortkey, startRecording, startRelease } from "../rig/contenders.js";
import { printTable, race, ratios, rowsOf, spread, times, using, valuesOf } from "../rig/measure.js";
import { RELEASE } from "../rig/peers.js";
import { memoryMib } from "../rig/processes.js";
import { SHAPES } from "../rig/shapes.js";

const SMALL = { warmUp: 3, seconds: 1, rounds: 4 };
const WIDE = { warmUp: 1.2, seconds: 0.6, rounds: 3 };
const HEADLINES = [
  "three",
  "100 KiB state",
  "30 MiB state",
  "100 KiB of records",
  "800 KiB of records",
  "400 questions",
  "255 options",
  "100 calls of 4 MB at once",
];

export const headlines = (rig) => compare(rig, HEADLINES);
export const shapes = (rig) => compare(rig, Object.keys(SHAPES));

/** Each kind of call goes through new processes, so that the memory is its own. */
async function compare(rig, names) {
  const [cpuRows, otherRows] = [[], []];
  for (const name of names.filter((name) => rig.only.test(name))) {
    const shape = SHAPES[name];
    const { warmUp, seconds, rounds } = name === "three" ? SMALL : WIDE;
    console.error(`Timing ${name}…`);
    const starting = [
      startRecording(rig.upstream, rig.cluster, shape),
      startBare(rig.upstream),
      !shape.isNew && startRelease(rig, shape),
      /^three$|iB state$/.test(name) && startPortkey(rig),
    ];
    await using(starting, async (contenders) => {
      const runs = await race(contenders, shape, { warmUp: warmUp * rig.scale, seconds: seconds * rig.scale, rounds });
      const { decilog, "bare forwarder": bare, [RELEASE]: release, Portkey } = runs;
      const relative = [
        ratios(decilog, bare),
        ratios(decilog, release),
        ratios(release, bare),
        ratios(Portkey, decilog),
      ];
      cpuRows.push([name, spread(valuesOf(decilog)), ...relative.map((values) => spread(values, times))]);

      const peakOf = (name) => contenders.filter((own) => own.name === name).map(({ pid }) => memoryMib(pid, "VmHWM"));
      const perRow = valuesOf(decilog, "databaseCpu").map((cpu) => cpu / shape.rows);
      // Under a few thousand rows a round, Postgres uses too few ticks of the clock to be measured.
      const isMeasured = decilog.every(({ calls }) => calls * shape.rows > 5000);
      const postgres = [perRow, ratios(decilog, release, "databaseCpu")].map((values) =>
        spread(isMeasured ? values : [], times),
      );
      otherRows.push([name, ...postgres, peakOf("decilog"), peakOf(RELEASE), await rowsOf(contenders[0])]);
    });
  }
  printTable(
    "CPU a call",
    ["Call", "decilog, µs", "Times bare", `Times ${RELEASE}`, `${RELEASE}, times bare`, "Portkey, times decilog"],
    cpuRows,
  );
  printTable(
    "Postgres and memory in the same runs",
    ["Call", "Postgres, µs a row", `Times ${RELEASE}`, "Peak memory, MiB", `${RELEASE}'s`, "Rows stored / expected"],
    otherRows,
  );
}
