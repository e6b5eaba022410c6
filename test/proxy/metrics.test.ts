import { AggregatorRegistry } from "prom-client";
import { expect, test } from "vitest";
import { CallMetrics } from "../../src/metrics/call-metrics.js";
import { Instruments } from "../../src/metrics/instruments.js";
import { RecordMetrics } from "../../src/metrics/record-metrics.js";

function replica() {
  const instruments = new Instruments();
  const calls = new CallMetrics(instruments);
  const meter = calls.meter("up");
  return {
    registry: instruments.registry,
    records: new RecordMetrics(instruments, calls.errors),
    serve(count) {
      for (let call = 0; call < count; call++) {
        meter.replied(200);
        meter.timed(500, 1);
      }
    },
  };
}

const linesOf = async (registry) => (await registry.metrics()).split("\n");
const served = (count) =>
  expect.arrayContaining([
    `decilog_requests_total{upstream="up",code="200"} ${count}`,
    `decilog_upstream_duration_seconds_count{upstream="up"} ${count}`,
    `decilog_upstream_duration_seconds_sum{upstream="up"} ${count / 2}`,
  ]);

test("each call is counted once, however the scrapes fall, and a reset starts afresh", async () => {
  const { registry, serve } = replica();
  serve(3);
  expect(await linesOf(registry)).toEqual(served(3));
  serve(600);
  expect(await linesOf(registry)).toEqual(served(603));
  registry.resetMetrics();
  serve(2);
  expect(await linesOf(registry)).toEqual(served(2));
});

test("prom-client can add up two replicas", async () => {
  const replicas = [replica(), replica()];
  for (const { serve } of replicas) serve(5);
  const all = await Promise.all(replicas.map(({ registry }) => registry.getMetricsAsJSON()));
  expect(await linesOf(AggregatorRegistry.aggregate(all))).toEqual(served(10));
});

test("a shadow call is on the bill, and is neither a decision nor an error of the app's", async () => {
  const { registry, records } = replica();
  const decisions = [[0, "q_1", "urgent", "noul", [0.9], 0, 0.9]];
  const shadow = { upstream: "up", model_served: "m", shadow_of: "the app's call", decisions };
  records.finished({ record: { ...shadow, kind: "decision", cost_usd: 2 }, reply: { rejections: ["bad_sum"] } });
  records.finished({ record: { ...shadow, kind: "decision", failure_reason: "in_body" } });
  records.finished({ record: { ...shadow, failure_reason: "status" } });
  expect((await linesOf(registry)).filter((line) => /^decilog.* [1-9]/.test(line))).toEqual([
    'decilog_requests_recorded_total{upstream="up",priced="true"} 1',
    'decilog_requests_recorded_total{upstream="up",priced="false"} 1',
    'decilog_cost_usd_total{upstream="up",model="m"} 2',
    'decilog_requests_unpriced_total{upstream="up",model="m"} 1',
  ]);
});
