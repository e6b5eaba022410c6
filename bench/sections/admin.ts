import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { spawnCli, tempFolder } from "../../test/support/decilog.js";
import { startRecording, startRelease } from "../rig/contenders.js";
import { closedLoop, requestMaker } from "../rig/load.js";
import { interleaved, measure, printTable, rowsOf, saturate, spread, using, valuesOf, whole } from "../rig/measure.js";
import { memoryMib } from "../rig/processes.js";
import { NUMBER, SHAPES } from "../rig/shapes.js";

const shape = SHAPES.three;
const outcome = { external_ref: `order-${NUMBER}`, question: "refund", label: true };
const ROUTES = [
  [
    "POST /v1/exchanges",
    32,
    shape.rows,
    {
      path: "/v1/exchanges",
      body: `{"format":"systemone","request":${shape.body()},"response":${JSON.stringify(shape.reply(Math.random))}}`,
    },
  ],
  [
    "POST /v1/outcomes, 100",
    2,
    0,
    { path: "/v1/outcomes", body: JSON.stringify({ outcomes: Array(100).fill(outcome) }) },
  ],
  [
    "POST /v1/outcomes, 1,000",
    2,
    0,
    { path: "/v1/outcomes", body: JSON.stringify({ outcomes: Array(1000).fill(outcome) }) },
  ],
  ["GET /metrics", 1, 0, { method: "GET", path: "/metrics" }],
];

export function api({ upstream, cluster, scale }) {
  return using([startRecording(upstream, cluster)], async ([decilog]) => {
    const port = Number(new URL(decilog.proxy.adminUrl).port);
    const rows = [];
    for (const [name, connections, rowsEach, request] of ROUTES) {
      const run = () =>
        measure(decilog, { rows: rowsEach }, () =>
          closedLoop(port, requestMaker(request), { connections, seconds: 2 * scale }),
        );
      const { perSecond, cpu, databaseCpu } = await run().then(run);
      rows.push([
        name,
        connections,
        whole(perSecond),
        whole(cpu),
        whole(databaseCpu),
        rowsEach ? await rowsOf(decilog) : "",
      ]);
    }
    printTable(
      "The admin port",
      ["Request", "Connections", "A second", "CPU, µs", "Postgres, µs", "Rows stored / expected"],
      rows,
    );
  });
}

/** One outcome to a request, as an app sends them when each becomes known. */
export function outcomes(rig) {
  return using([startRelease(rig), startRecording(rig.upstream, rig.cluster)], async (contenders) => {
    const requests = requestMaker({ path: "/v1/outcomes", body: JSON.stringify(outcome) });
    const send = ({ proxy }) => closedLoop(Number(new URL(proxy.adminUrl).port), requests, { seconds: rig.scale });
    const rows = [];
    for (const [contender, runs] of await interleaved(contenders, 5, send)) {
      const sent = valuesOf(runs, "calls").reduce((a, b) => a + b);
      const stored = await contender.count("(select count(*) from decilog.outcomes)");
      if (stored !== sent) process.exitCode = 1;
      // The first two rounds are to warm up.
      const perSecond = runs.slice(2).map(({ calls, seconds }) => calls / seconds);
      rows.push([contender.name, spread(perSecond), `${whole(stored)} / ${whole(sent)}`]);
    }
    printTable("Single outcomes, over 32 connections", ["Version", "A second", "Rows stored / expected"], rows);
  });
}

/** Runs a command to its end, and counts the lines it prints. */
async function timeCommand(args) {
  const startedAt = performance.now();
  const { child, printed } = spawnCli(args);
  const lines = [];
  child.stdout.removeAllListeners("data").on("data", (text) => lines.push(text));
  let peak = 0;
  const timer = setInterval(() => {
    peak = memoryMib(child.pid, "VmHWM") || peak;
  }, 20);
  const [code] = await once(child, "close").finally(() => clearInterval(timer));
  if (code !== 0) throw new Error(printed.stderr);
  return {
    figures: [((performance.now() - startedAt) / 1000).toFixed(2), peak],
    lines: lines.join("").trimEnd().split("\n"),
  };
}

/** `export` and `outcomes import`, at one size and at ten times it. */
export async function commands({ upstream, cluster }) {
  const rows = [];
  for (const calls of [10_000, 100_000]) {
    await using([startRecording(upstream, cluster)], async ([decilog]) => {
      await saturate(decilog, shape, { calls });
      const config = ["--config", decilog.proxy.configFile];
      const exported = await timeCommand(["export", ...config]);
      rows.push(["export", ...exported.figures, `${whole(exported.lines.length)} / ${whole(decilog.expectedRows)}`]);

      const folder = tempFolder();
      const nouls = exported.lines.map((line) => JSON.parse(line)).filter(({ type }) => type === "noul");
      writeFileSync(
        join(folder, "labels.csv"),
        ["decision_id,label", ...nouls.map(({ decision_id }) => `${decision_id},yes`)].join("\n"),
      );
      const imported = await timeCommand(["outcomes", "import", join(folder, "labels.csv"), ...config]);
      const [{ count }] = await decilog.proxy.sql("select count(outcome) as count from answers");
      rows.push(["outcomes import", ...imported.figures, `${whole(Number(count))} / ${whole(calls)}`]);
      if (exported.lines.length !== decilog.expectedRows || Number(count) !== calls) process.exitCode = 1;
      rmSync(folder, { recursive: true });
    });
  }
  printTable("Commands", ["Command", "Seconds", "Peak memory, MiB", "Rows done / expected"], rows);
}
