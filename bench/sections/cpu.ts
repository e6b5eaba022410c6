import { startBare, startNginx, startPortkey, startRecording, startRelease } from "../rig/contenders.js";
import { printTable, race, ratios, rowsOf, spread, times, using, valuesOf } from "../rig/measure.js";
import { SHAPES } from "../rig/shapes.js";

const tenths = (value) => value.toFixed(1);

export function everyProxy(rig) {
  const { upstream, cluster } = rig;
  return [
    startBare(upstream),
    startPortkey(rig),
    startNginx(upstream),
    startRelease(rig),
    startRecording(upstream, cluster),
    startRecording(upstream),
  ];
}

export function cpu(rig) {
  return using(everyProxy(rig), async (proxies) => {
    const runs = await race(proxies, SHAPES.three, { warmUp: 3 * rig.scale, seconds: 3 * rig.scale, rounds: 5 });
    const rows = [];
    for (const proxy of proxies) {
      const own = runs[proxy.name];
      rows.push([
        proxy.name,
        spread(valuesOf(own, "perSecond")),
        spread(valuesOf(own), tenths),
        spread(ratios(own, runs["bare forwarder"]), times),
        spread(ratios(runs.Portkey, own), times),
        proxy.databasePid ? spread(valuesOf(own, "databaseCpu"), tenths) : "",
        await rowsOf(proxy),
      ]);
    }
    const header = ["Proxy", "Calls a second", "CPU a call, µs", "Times bare", "Portkey, times it", "Postgres, µs"];
    printTable("Three questions through every proxy", [...header, "Rows stored / expected"], rows);
  });
}

const FEATURES = {
  neither: {},
  "a gate": { gates: { refund: { model: "jev-1.14.0", threshold: 0.8, audit: 0.02 } } },
  "a tenth shadowed": { shadows: [{ upstream: "candidate", model: "jev-1.14.0", share: 0.1 }] },
};
const USED_ROWS = {
  "a gate": "(select count(*) from decilog.decisions where action is not null)",
  "a tenth shadowed": "(select count(*) from decilog.requests where shadow_of is not null)",
};

/** What a gate and a shadow add to a call of three questions. */
export function features({ upstream, cluster, scale }) {
  const starting = Object.entries(FEATURES).map(([name, project]) =>
    startRecording(upstream, cluster, { name, project }),
  );
  return using(starting, async (proxies) => {
    const runs = await race(proxies, SHAPES.three, { warmUp: 2.5 * scale, seconds: scale, rounds: 3 });
    const rows = [];
    for (const proxy of proxies) {
      const { name, expectedRows } = proxy;
      const share =
        name in USED_ROWS ? (await proxy.count(USED_ROWS[name])) / (expectedRows / SHAPES.three.rows) : undefined;
      if (share === 0) process.exitCode = 1;
      const costs = [spread(valuesOf(runs[name]), tenths), spread(ratios(runs[name], runs.neither), times)];
      rows.push([name, ...costs, share?.toFixed(3) ?? "", await rowsOf(proxy)]);
    }
    const header = [
      "With",
      "CPU a call, µs",
      "Times neither",
      "Share of calls that it reached",
      "Rows stored / expected",
    ];
    printTable("Gates and shadows", header, rows);
  });
}
