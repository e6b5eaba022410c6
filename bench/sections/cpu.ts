import { startBare, startNginx, startPortkey, startRecording } from "../rig/contenders.js";
import { interleaved, medianOf, printTable, rowsOf, saturate, times, using, whole } from "../rig/measure.js";
import { SHAPES } from "../rig/shapes.js";

export function everyProxy({ upstream, cluster }) {
  return [
    startBare(upstream),
    startPortkey(upstream),
    startNginx(upstream),
    startRecording(upstream, cluster),
    startRecording(upstream),
  ];
}

export function cpu(rig) {
  return using(everyProxy(rig), async (proxies) => {
    const contenders = [rig.upstream, ...proxies];
    await interleaved(contenders, 1, (contender) => saturate(contender, SHAPES.three, { seconds: 3 * rig.scale }));
    const runs = await interleaved(contenders, 5, (contender) =>
      saturate(contender, SHAPES.three, { seconds: 3 * rig.scale }),
    );
    const [bare, portkey] = proxies.map((proxy) => medianOf(runs.get(proxy), "cpu"));
    const rows = [];
    for (const [contender, own] of runs) {
      const cost = medianOf(own, "cpu");
      const costs =
        contender === rig.upstream ? ["", "", ""] : [cost.toFixed(1), times(cost / bare), times(portkey / cost)];
      const postgres = contender.databasePid ? medianOf(own, "databaseCpu").toFixed(1) : "";
      rows.push([contender.name, whole(medianOf(own, "perSecond")), ...costs, postgres, await rowsOf(contender)]);
    }
    const header = [
      "Proxy",
      "Calls a second",
      "CPU a call, µs",
      "Against bare",
      "Portkey against it",
      "Postgres, µs",
      "Rows stored / expected",
    ];
    printTable("CPU a call: three questions, 32 connections, the median of 5 interleaved rounds", header, rows);
  });
}
