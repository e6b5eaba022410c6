import { spawnSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { tempFolder } from "../support/decilog.js";
import { findProgram } from "../support/programs.js";

const promtool = findProgram("promtool");
const RULES = resolve("monitoring/prometheus/alerts.yml");
const folder = tempFolder();
afterAll(() => rmSync(folder, { recursive: true }));

const U = 'upstream="u"';
const CHANGE = `project="p",${U},model_requested="latest",model_served="m2"`;
const DRIFT = 'project="p",question="q",model_requested="latest"';
const GATE = 'project="p",question="q"';
const buckets = (name, labels, low, high, slow) => ({
  [`decilog_${name}_seconds_bucket{${labels}le="${low}"}`]: `0+${100 - slow}x90`,
  [`decilog_${name}_seconds_bucket{${labels}le="${high}"}`]: "0+100x90",
  [`decilog_${name}_seconds_bucket{${labels}le="+Inf"}`]: "0+100x90",
});

/** One replica's series, a sample a minute, when all is well: with some errors, some slow calls and an old upgrade. */
const HEALTHY = {
  "up{}": "1x90",
  [`decilog_requests_total{${U},code="200"}`]: "0+100x90",
  [`decilog_upstream_errors_total{${U},reason="status",code="429"}`]: "0+2x90",
  ...buckets("upstream_duration", `${U},`, 5, 10, 2),
  ...buckets("upstream_duration", 'upstream="chat",', 5, 10, 90),
  ...buckets("overhead", "", 0.1, 0.5, 2),
  [`decilog_decisions_total{${U},model="m"}`]: "0+300x90",
  [`decilog_decisions_rejected_total{${U},reason="r"}`]: "0+1x90",
  [`decilog_decisions_rejected_total{${U},reason="unknown_type"}`]: "0+100x90",
  [`decilog_requests_unrecorded_total{${U},reason="abandoned"}`]: "0+50x90",
  'decilog_records_dropped_total{reason="damaged"}': "7x90",
  "decilog_records_set_aside_total{}": "0x90",
  "decilog_spool_bytes{}": "10x90",
  "decilog_spool_max_bytes{}": "100x90",
  "decilog_spool_oldest_age_seconds{}": "1x90",
  "decilog_database_up{}": "1x90",
  "decilog_secret_mismatch{}": "0x90",
  [`decilog_upstream_priced{${U}}`]: "1x90",
  'decilog_upstream_priced{upstream="local"}': "0x90",
  'decilog_requests_unpriced_total{upstream="local",model="m"}': "0+9x90",
  [`decilog_model_change_timestamp_seconds{${CHANGE}}`]: "60x90",
  [`decilog_drift_psi{${DRIFT}}`]: "0.3x90",
  [`decilog_drift_shifted{${DRIFT}}`]: "0x90",
  [`decilog_gate_breached{${GATE}}`]: "0x90",
};

/** What goes wrong on all three replicas, and the one alert that must fire. */
const CASES = [
  ["nothing is wrong", {}],
  ["scrapes fail", { "up{}": "0x90" }, "DecilogDown", 'job="decilog"'],
  ["no target is left", { "up{}": "1x10" }, "DecilogDown", 'job="decilog"'],
  ["calls fail", { [`decilog_upstream_errors_total{${U},reason="timeout"}`]: "0+9x90" }, "DecilogUpstreamErrors", U],
  ["the upstream is slow", buckets("upstream_duration", `${U},`, 5, 10, 20), "DecilogUpstreamSlow", U],
  ["the proxy is slow", buckets("overhead", "", 0.1, 0.5, 20), "DecilogOverheadHigh"],
  [
    "one record is dropped",
    { 'decilog_records_dropped_total{reason="full"}': "0x84 1x5" },
    "DecilogRecordsDropped",
    'reason="full"',
  ],
  [
    "records are dropped before the first scrape",
    { 'decilog_records_dropped_total{reason="new"}': "_x85 3x5" },
    "DecilogRecordsDropped",
    'reason="new"',
  ],
  ["a record is set aside", { "decilog_records_set_aside_total{}": "0x84 1x5" }, "DecilogRecordsSetAside"],
  [
    "answers are rejected",
    { [`decilog_decisions_rejected_total{${U},reason="r"}`]: "0+9x90" },
    "DecilogDecisionsRejected",
    U,
  ],
  [
    "bodies are unreadable",
    { [`decilog_requests_unrecorded_total{${U},reason="wrong_format"}`]: "0+1x90" },
    "DecilogCallsUnrecorded",
    `${U},reason="wrong_format"`,
  ],
  ...["0x87 40x2", "_x88 40x1"].map((values) => [
    `one burst of calls is unread: ${values}`,
    { [`decilog_requests_unrecorded_total{${U},reason="memory"}`]: values },
    "DecilogCallsUnrecorded",
    `${U},reason="memory"`,
  ]),
  ["the spool fills", { "decilog_spool_bytes{}": "0+1x90" }, "DecilogSpoolFilling"],
  ["Postgres is down", { "decilog_database_up{}": "0x90" }, "DecilogDatabaseBehind"],
  ["Postgres lags", { "decilog_spool_oldest_age_seconds{}": "0+5x90" }, "DecilogDatabaseBehind"],
  ["secrets differ", { "decilog_secret_mismatch{}": "1x90" }, "DecilogSecretMismatch"],
  [
    "the model changes",
    { [`decilog_model_change_timestamp_seconds{${CHANGE}}`]: "_x80 4800x10" },
    "DecilogModelChanged",
    CHANGE,
  ],
  [
    "a new model's first call has no price",
    { [`decilog_requests_unpriced_total{${U},model="m2"}`]: "_x80 1x10" },
    "DecilogModelUnpriced",
    `${U},model="m2"`,
  ],
  ["answers drift", { [`decilog_drift_shifted{${DRIFT}}`]: "1x90" }, "DecilogDrift", DRIFT],
  ["a gate lets errors through", { [`decilog_gate_breached{${GATE}}`]: "0x89 1" }, "DecilogGateBreached", GATE],
];

function expectSuccess(...args) {
  const { status, stdout, stderr } = spawnSync(promtool, args, { encoding: "utf8" });
  expect(status, stdout + stderr).toBe(0);
}

test("every rule has a case", () => {
  const rules = parse(readFileSync(RULES, "utf8")).groups.flatMap((group) => group.rules.map((rule) => rule.alert));
  expect(new Set(CASES.flatMap(([, , alert]) => alert ?? []))).toEqual(new Set(rules));
});

describe.runIf(promtool)("promtool", () => {
  test("accepts the config", () => expectSuccess("check", "config", "monitoring/prometheus/prometheus.yml"));

  test("sees exactly one alert from three replicas in each case", () => {
    const tests = CASES.map(([name, changes, alert, labels]) => ({
      name,
      interval: "1m",
      input_series: Object.entries({ ...HEALTHY, ...changes }).flatMap(([series, values]) =>
        ["a", "b", "c"].map((instance) => ({
          series: series.replace("{", `{job="decilog",instance="${instance}",`),
          values,
        })),
      ),
      promql_expr_test: [
        {
          expr: 'sum without (alertstate, severity) (ALERTS{alertstate="firing"})',
          eval_time: "90m",
          exp_samples: alert ? [{ labels: `{alertname="${alert}",${labels ?? ""}}`, value: 1 }] : [],
        },
      ],
    }));
    const file = join(folder, "alerts.test.yml");
    writeFileSync(file, stringify({ rule_files: [RULES], evaluation_interval: "1m", tests }));
    expectSuccess("test", "rules", file);
  });
});
