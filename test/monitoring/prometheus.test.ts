import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { startMock } from "../../src/mock/server.js";
import { call, DAY, HOUR, noul, write } from "../sql/calls.js";
import { freePort } from "../support/cluster.js";
import { startDecilog, tempFolder } from "../support/decilog.js";
import { hasPostgres, openTestDatabase } from "../support/postgres.js";
import { findProgram } from "../support/programs.js";
import { startScriptedUpstream } from "../support/wire.js";
import { readDashboard } from "./grafana.js";

const [prometheus, promtool] = [findProgram("prometheus"), findProgram("promtool")];

const UNREAD = "no JSON";

describe.runIf(prometheus && promtool && hasPostgres)("with Prometheus scraping decilog", () => {
  const folder = tempFolder();
  let database, mock, lenient, decilog, server, address, traffic;

  /** A week on one model, then a day of other answers from the next. */
  function history() {
    const asked = noul("urgent");
    const calls = (ago, p, model_served) =>
      Array.from({ length: 500 }, () => call([[asked, [p]]], { at: Date.now() - ago, model_served }));
    return [...calls(3 * DAY, 0.9, "jev-1.13.0"), ...calls(2 * HOUR, 0.4, "jev-1.14.0")];
  }

  /** Calls that succeed, fail, have no price, lose a question or cannot be read. */
  function sendCalls() {
    const questions = { urgent: { type: "noul" }, where: { type: "box" } };
    const bodies = ["jev-latest", "unpriced"].map((model) => JSON.stringify({ model, state: "x", questions }));
    for (const body of [...bodies, UNREAD]) {
      const headers = body === UNREAD ? { "content-encoding": "unheard-of" } : {};
      fetch(`${decilog.url}/${body === UNREAD ? "lenient" : "typesafe"}/v1/decisions`, {
        method: "POST",
        body,
        headers,
      })
        .then((reply) => reply.text())
        .catch(() => {});
    }
  }

  beforeAll(async () => {
    [database, mock] = await Promise.all([openTestDatabase("postgres"), startMock({ errorRate: 0.3 })]);
    await write(database, history());
    lenient = await startScriptedUpstream();
    const prices = { "jev-latest": { input: 0.042 } };
    decilog = await startDecilog({
      databaseUrl: database.url,
      config: {
        upstreams: { typesafe: { url: mock.url, prices }, lenient: { url: lenient.url, format: "systemone" } },
        projects: {
          shop: {
            gates: { urgent: { model: "jev-1.14.0", threshold: 0.9, max_error: 0.02 } },
            shadows: [
              { upstream: "lenient", model: "next", share: 1 },
              { upstream: "lenient", model: "paid", share: 1, max_usd_per_day: 1 },
            ],
          },
        },
      },
    });

    const [job] = parse(readFileSync("monitoring/prometheus/prometheus.yml", "utf8")).scrape_configs;
    const scrape = {
      ...job,
      // This is also a scrape's timeout.
      scrape_interval: "1s",
      static_configs: [{ targets: [new URL(decilog.adminUrl).host] }],
    };
    writeFileSync(join(folder, "prometheus.yml"), stringify({ scrape_configs: [scrape] }));
    address = `127.0.0.1:${await freePort()}`;
    server = spawn(
      prometheus,
      ["--config.file=prometheus.yml", "--storage.tsdb.path=data", `--web.listen-address=${address}`],
      { cwd: folder, stdio: "ignore" },
    );
    traffic = setInterval(sendCalls, 100);
  });

  afterAll(async () => {
    clearInterval(traffic);
    if (server?.kill("SIGKILL")) await once(server, "exit");
    await decilog?.stop();
    lenient?.close();
    await Promise.all([mock?.close(), database?.close()]);
    rmSync(folder, { recursive: true });
  });

  async function samples(expr) {
    const query = expr.replace(/\$__(rate_interval|range)/g, "1m").replaceAll("$upstream", ".*");
    const { data, error } = await (
      await fetch(`http://${address}/api/v1/query?${new URLSearchParams({ query })}`)
    ).json();
    if (error) throw new Error(error);
    return data.result.filter(({ value }) => Number.isFinite(Number(value[1])));
  }

  const dashboard = readDashboard("decilog-operations");
  const targets = dashboard.panels.flatMap(({ title, targets = [] }) => targets.map((target) => [title, target]));

  test.each(targets)("the panel %s has data, with the labels its legend names", async (_title, target) => {
    const labels = [...target.legendFormat.matchAll(/\{\{(\w+)\}\}/g)].map(([, label]) => label);
    await expect
      .poll(async () => Object.keys((await samples(target.expr))[0].metric))
      .toEqual(expect.arrayContaining(labels));
  });

  test("the upstream variable lists the upstreams", async () => {
    const [, metric, label] = /label_values\((.+), (\w+)\)/.exec(dashboard.templating.list.at(-1).query);
    await expect.poll(async () => (await samples(metric)).map((sample) => sample.metric[label])).toContain("typesafe");
  });

  test("every metric that an alert reads is exported", async () => {
    for (const name of new Set(readFileSync("monitoring/prometheus/alerts.yml", "utf8").match(/decilog_\w+/g))) {
      await expect.poll(async () => (await samples(name)).length, { message: name }).toBeGreaterThan(0);
    }
  });

  test("the rules for drift, a missing price, unread calls and upstream errors hold on the real series", async () => {
    const { rules } = parse(readFileSync("monitoring/prometheus/alerts.yml", "utf8")).groups[0];
    const firing = async (name) =>
      (await samples(rules.find(({ alert }) => alert === name).expr)).map(({ metric }) => metric);
    await expect
      .poll(() => firing("DecilogDrift"))
      .toEqual([{ project: "shop", question: "urgent", model_requested: "jev-latest" }]);
    await expect.poll(() => firing("DecilogModelUnpriced")).toEqual([{ upstream: "typesafe", model: "unpriced" }]);
    await expect.poll(() => firing("DecilogUpstreamErrors")).toEqual([{ upstream: "typesafe" }]);
    await expect
      .poll(() => firing("DecilogCallsUnrecorded"))
      .toEqual([{ upstream: "lenient", reason: "bad_encoding" }]);
    await expect.poll(() => firing("DecilogDown")).toEqual([]);
  });

  test("promtool finds no fault in a scrape", async () => {
    const { status, stdout, stderr } = spawnSync(promtool, ["check", "metrics"], { input: await decilog.metrics() });
    expect(status, `${stdout}${stderr}`).toBe(0);
  });
});
