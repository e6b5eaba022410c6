import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createDatabase, hasPostgres, query } from "../support/postgres.js";
import { findProgram } from "../support/programs.js";
import { createRig, NOTHING_LOST } from "./rig.js";
import { decide, until } from "./traffic.js";

const prlimit = findProgram("prlimit");

async function rigFor({ onTestFinished }, options) {
  const created = await createDatabase();
  const rig = await createRig({ created, ...options });
  onTestFinished(() => rig.close().then(created.drop));
  return rig;
}

const statusOf = async (rig, path) => (await fetch(rig.decilog.adminUrl + path)).status;
const inFlight = (rig) => until(async () => (await rig.decilog.metric("calls_in_flight")) === 1, "a call in flight");

async function decideMany(rig, calls) {
  const ids = [];
  for (let call = 0; call < calls; call++) ids.push(...(await decide(rig.decilog.url)));
  return ids;
}

describe.skipIf(!hasPostgres).concurrent("SIGTERM", () => {
  test("turns unready, serves through the delay, finishes its calls and drains", async (context) => {
    const rig = await rigFor(context, { config: { shutdown: { delay_s: 3 } } });
    await rig.start();
    await rig.databaseIs(true);
    const stopping = rig.decilog.stop();
    await until(async () => (await statusOf(rig, "/readyz")) === 503, "readiness to go");
    expect(await statusOf(rig, "/healthz")).toBe(200);
    rig.mock.configure({ latencyMs: 3500 });
    const ids = await decide(rig.decilog.url);

    expect(await stopping).toMatchObject({ code: 0, stderr: expect.stringContaining("0 records stay on disk") });
    expect(await rig.compare(ids)).toMatchObject({ ...NOTHING_LOST, stored: 3 });
    expect(readdirSync(join(rig.dataDir, "spool"))).toEqual([]);
  });

  test("keeps its deadlines with a stuck call and a silent database, and the next start delivers", async (context) => {
    const rig = await rigFor(context, { config: { shutdown: { calls_s: 0.3, drain_s: 0.3 } } });
    await rig.start();
    await rig.databaseIs(true);
    rig.relay.drop();
    const ids = await decideMany(rig, 7);
    rig.mock.configure({ latencyMs: 600_000 });
    const stuck = decide(rig.decilog.url).catch(() => "cut");
    await inFlight(rig);

    const { code, stderr } = await rig.decilog.stop();
    expect([code, await stuck]).toEqual([0, "cut"]);
    expect(stderr).toMatch(/Cut 1 calls.*8 records stay on disk/s);

    rig.relay.heal();
    await rig.start();
    await rig.drained();
    expect(await rig.compare(ids)).toMatchObject({ ...NOTHING_LOST, stored: 21 });
    const gaps = await query(rig.created.url, "select unread from decilog.requests where unread is not null");
    expect([...gaps]).toEqual([{ unread: "shutdown" }]);
  });
});

describe.skipIf(!hasPostgres).concurrent("a spool in trouble keeps the proxy ready and counts what it loses", () => {
  async function expectAccountedFor(rig, ids, reason) {
    await rig.drained();
    expect(await statusOf(rig, "/readyz")).toBe(200);
    const dropped = await rig.decilog.metric("records_dropped_total", { reason });
    expect(dropped).toBeGreaterThan(0);
    expect(dropped).toBeLessThan(ids.length);
    expect(await rig.compare(ids)).toMatchObject({ ...NOTHING_LOST, missing: dropped });
  }

  test("at its cap", async (context) => {
    const rig = await rigFor(context, { config: { spool_max_mb: 0.02 } });
    rig.relay.refuse();
    await rig.start();
    const ids = await decideMany(rig, 60);
    expect(await statusOf(rig, "/readyz")).toBe(200);
    rig.relay.heal();
    await rig.drained();
    const later = await decideMany(rig, 2);
    await expectAccountedFor(rig, [...ids, ...later], "spool_full");
    expect(await rig.compare([...ids.slice(0, 30), ...later])).toMatchObject(NOTHING_LOST);
  });

  test.skipIf(!prlimit)("on a disk that takes no more", async (context) => {
    const rig = await rigFor(context);
    await rig.start();
    const limitFiles = (bytes) => execFileSync(prlimit, ["--pid", String(rig.decilog.pid), `--fsize=${bytes}:`]);
    const before = await decideMany(rig, 5);
    limitFiles(100);
    const during = await decideMany(rig, 5);
    limitFiles("unlimited");
    const after = await decideMany(rig, 5);
    await expectAccountedFor(rig, [...before, ...during, ...after], "disk_error");
    expect(await rig.compare([...before, ...after])).toMatchObject(NOTHING_LOST);
  });

  test("with a flipped byte and a torn tail", async (context) => {
    const rig = await rigFor(context);
    rig.relay.refuse();
    await rig.start();
    const ids = await decideMany(rig, 40);
    await rig.decilog.stop("SIGKILL");
    const files = readdirSync(join(rig.dataDir, "spool")).map((name) => join(rig.dataDir, "spool", name));
    const [largest] = files.sort((a, b) => readFileSync(b).length - readFileSync(a).length);
    const bytes = readFileSync(largest);
    bytes[bytes.indexOf('"upstream"')] ^= 1;
    writeFileSync(largest, bytes.subarray(0, -20));
    rig.relay.heal();
    await rig.start();
    await expectAccountedFor(rig, ids, "damaged");
    expect(await rig.decilog.metric("records_dropped_total")).toBe(6);
  });
});

describe.skipIf(!hasPostgres).concurrent("starting", () => {
  test("with a wrong password ends in one line that does not show it", async (context) => {
    const rig = await rigFor(context);
    const outcome = await rig
      .start({ databaseUrl: rig.created.url.replace(/:\w+@/, ":hunter2@") })
      .then(() => rig.decilog.exited);
    expect(outcome.code).toBe(1);
    expect(outcome.stderr).toMatch(/^decilog: cannot use the database .*password authentication failed.*\n$/);
    expect(outcome.stdout + outcome.stderr).not.toContain("hunter2");
  });

  test("with a clock ten years slow still stores every call", async (context) => {
    const rig = await rigFor(context);
    const slowClock = "data:text/javascript,const {now} = Date; Date.now = () => now() - 3650 * 864e5";
    await rig.start({ nodeArgs: ["--import", slowClock] });
    const ids = await decideMany(rig, 3);
    await rig.drained();
    expect(await rig.compare(ids)).toMatchObject(NOTHING_LOST);
    expect(
      await query(rig.created.url, "select from decilog.requests where ts < now() - interval '9 years'"),
    ).toHaveLength(3);
  });
});
