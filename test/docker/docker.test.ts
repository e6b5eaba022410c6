import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { request } from "undici";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { freePort } from "../support/cluster.js";
import { runCli, startDecilog } from "../support/decilog.js";
import { query } from "../support/postgres.js";
import { findProgram } from "../support/programs.js";
import { hasComposePostgres, PASSWORD, startComposePostgres } from "./compose-postgres.js";

const run = promisify(execFile);
const compose = findProgram("docker-compose");
const dockerfile = readFileSync("Dockerfile", "utf8").replaceAll("\\\n", "");
const instruction = (name) => dockerfile.match(new RegExp(`^${name} (.*)`, "m"))[1];
const imageEnv = Object.fromEntries(
  instruction("ENV")
    .split(/\s+/)
    .map((pair) => pair.split("=")),
);

describe.runIf(compose)("docker-compose.yml", () => {
  const PASSWORDS = ["POSTGRES_PASSWORD", "DECILOG_DB_PASSWORD", "GRAFANA_DB_PASSWORD", "GRAFANA_ADMIN_PASSWORD"];
  async function resolved(passwords = PASSWORDS) {
    const env = Object.fromEntries(passwords.map((name) => [name, "set"]));
    return JSON.parse((await run(compose, ["--env-file", "/dev/null", "config", "--format", "json"], { env })).stdout);
  }

  test.each(PASSWORDS)("has no default for %s", async (missing) => {
    await expect(resolved(PASSWORDS.filter((name) => name !== missing))).rejects.toThrow(`set ${missing} in .env`);
  });

  test("each service publishes on loopback only, has a health check and a named volume, and mounts what exists", async () => {
    const { services } = await resolved();
    expect(Object.keys(services).sort()).toEqual(["decilog", "grafana", "postgres", "prometheus"]);
    for (const [name, { ports, volumes, healthcheck, build }] of Object.entries(services)) {
      expect(new Set(ports.map((port) => port.host_ip)), name).toEqual(new Set(["127.0.0.1"]));
      expect(build ? instruction("HEALTHCHECK") : healthcheck.test, name).toContain("CMD");
      expect(
        volumes.map(({ type }) => type),
        name,
      ).toContain("volume");
      expect(
        volumes.filter(({ type, source }) => type === "bind" && !existsSync(source)),
        name,
      ).toEqual([]);
    }
  });
});

test("the image's environment refuses the embedded database", async () => {
  const env = { ...imageEnv, DECILOG_CONFIG: resolve("docker/config/decilog.yaml"), DECILOG_DATA_DIR: "unused" };
  expect(await runCli(["check"], { env })).toMatchObject({ code: 1, stderr: expect.stringContaining("DATABASE_URL") });
});

test.runIf(hasComposePostgres)(
  "with Compose's roles and config, decilog migrates, answers to its name, reloads and is healthy",
  async () => {
    const postgres = await startComposePostgres();
    onTestFinished(() => postgres.close());
    // The last probe must find this port closed.
    const admin_listen = `127.0.0.1:${await freePort()}`;
    const decilog = await startDecilog({
      config: { ...parse(readFileSync("docker/config/decilog.yaml", "utf8")), admin_listen },
      env: {
        DECILOG_REQUIRE_DATABASE: "1",
        DATABASE_URL: `postgres://decilog@127.0.0.1:${postgres.port}/postgres`,
        PGPASSWORD: PASSWORD,
      },
    });
    onTestFinished(() => decilog.stop());

    const statusAs = async (host) => (await request(`${decilog.adminUrl}/metrics`, { headers: { host } })).statusCode;
    expect([await statusAs("decilog:8801"), await statusAs("elsewhere:8801")]).toEqual([200, 403]);

    // In the container, decilog is process 1.
    const [, reload] = /^docker compose exec decilog sh -c '(.*) 1'$/m.exec(readFileSync("docs/docker.md", "utf8"));
    decilog.writeConfig({ admin_listen, auth: "none", allowed_hosts: ["elsewhere"] });
    await run("sh", ["-c", `${reload} ${decilog.pid}`]);
    await expect.poll(() => statusAs("elsewhere:8801")).toBe(200);

    const [, ...probe] = JSON.parse(instruction("HEALTHCHECK").split("CMD ")[1]);
    const health = () =>
      run(process.execPath, probe, { env: { DECILOG_ADMIN_LISTEN: new URL(decilog.adminUrl).host } });
    await health();

    await expect.poll(() => query(postgres.grafanaUrl, "select * from answers")).toEqual([]);
    await expect(query(postgres.grafanaUrl, "delete from outcomes")).rejects.toThrow("permission denied");

    await decilog.stop();
    await expect(health()).rejects.toMatchObject({ code: 1 });
  },
);
