import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import postgres from "postgres";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { openDatabase, openDatabaseToServe } from "../../src/store/connection/open.js";
import { DatabaseUnavailable, DatabaseUnusable } from "../../src/store/connection/unavailable.js";
import { POSTGRES_MAJOR } from "../../src/store/embedded/version.js";
import { findProgram } from "../support/programs.js";

const psql = findProgram("psql");
const root = mkdtempSync(join(tmpdir(), "decilog-"));
const template = join(root, "template");
const ENDLESS = "select count(*) from generate_series(1, 1e5) a, generate_series(1, 1e5) b";
let copies = 0;

const run = (database, statement, options) => database.transaction((tx) => tx.execute(statement), options);
const count = async (database) => (await run(database, "select from notes")).length;

/** An open database in a folder of its own, with an empty table `notes`. */
async function fresh({ onTestFinished }, name = `copy${++copies}`, open = openDatabase) {
  const dataDir = join(root, name);
  cpSync(template, dataDir, { recursive: true });
  const database = open({ dataDir });
  onTestFinished(() => database.close());
  await count(database);
  return { database, dataDir };
}

/** The host's clock, which stands still. Gives a function that moves it on, a step at a time, until `waiting` settles. */
function hostClock({ onTestFinished }) {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval", "performance"] });
  onTestFinished(() => vi.useRealTimers());
  return async (waiting, stepMs) => {
    const settled = Promise.allSettled([waiting]).then(() => true);
    while (!(await Promise.race([settled, sleep(20)]))) vi.advanceTimersByTime(stepMs);
    return waiting;
  };
}

/** Set in one backend's memory only, so a restart forgets it. */
const markBackend = (database) => run(database, "create temp table same_backend ()");
const isSameBackend = async (database) =>
  (await run(database, "select to_regclass('same_backend') as t"))[0].t !== null;

function otherClient({ onTestFinished }, dataDir, onclose?) {
  const client = postgres({ host: dataDir, port: 5432, max: 1, prepare: false, ssl: false, onclose });
  onTestFinished(() => client.end({ timeout: 0 }));
  return client;
}

// The first start is killed half-way, so every test below also shows that this leaves a usable folder.
beforeAll(async () => {
  mkdirSync(template, { mode: 0o700 });
  const script = `
    import fs from "node:fs";
    let written = 0;
    const { writeFileSync } = fs;
    fs.writeFileSync = (...args) => (++written > 100 ? process.kill(process.pid, "SIGKILL") : writeFileSync(...args));
    (await import("node:module")).syncBuiltinESMExports();
    await (await import("./dist/store/embedded/boot.js")).boot(process.argv[1]);`;
  await once(spawn(process.execPath, ["--input-type=module", "-e", script, join(template, "postgres")]), "exit");
  expect(existsSync(join(template, "postgres.unfinished"))).toBe(true);
  const database = openDatabase({ dataDir: template });
  await run(database, "create table notes (note text)");
  await database.close();
});
afterAll(() => rmSync(root, { recursive: true }));

describe("the embedded database", () => {
  test("is the Postgres that we say, in files for its owner alone", async (context) => {
    const { database, dataDir } = await fresh(context);
    const [row] = await run(database, "show server_version");
    expect(row.server_version.split(".")[0]).toBe(POSTGRES_MAJOR);
    for (const path of [template, join(template, "postgres"), join(dataDir, ".s.PGSQL.5432")]) {
      expect(statSync(path).mode & 0o077).toBe(0);
    }
  });

  test("syncs its log to disk at every commit", async () => {
    const dataDir = join(root, "syncing");
    cpSync(template, dataDir, { recursive: true });
    const script = `
      import fs from "node:fs";
      let syncs = 0;
      const { fsyncSync } = fs;
      fs.fsyncSync = (fd) => { syncs++; fsyncSync(fd); };
      (await import("node:module")).syncBuiltinESMExports();
      const pglite = await (await import("./dist/store/embedded/boot.js")).boot(process.argv[1]);
      syncs = 0;
      for (let i = 0; i < 10; i++) await pglite.exec("insert into notes values ('x')");
      console.log(syncs);
      await pglite.close();`;
    const child = spawn(process.execPath, ["--input-type=module", "-e", script, join(dataDir, "postgres")]);
    expect(Number(await text(child.stdout))).toBeGreaterThanOrEqual(10);
  });

  test("stays under 500 MiB at its first start", async () => {
    const script = `
      const database = (await import("./dist/store/connection/open.js")).openDatabase({ dataDir: process.argv[1] });
      await (await import("./dist/store/schema/migrate.js")).migrate(database);
      // V8 optimizes in the background, so this waits until the process has come to rest.
      for (let before; !before || process.cpuUsage(before).user > 20_000; await new Promise((go) => setTimeout(go, 500))) {
        before = process.cpuUsage();
      }
      console.log(process.resourceUsage().maxRSS / 1024);
      await database.close();`;
    const child = spawn(process.execPath, ["--input-type=module", "-e", script, join(root, "first")]);
    expect(Number.parseFloat(await text(child.stdout))).toBeLessThan(500);
  });

  test("is shared with a second opener, who takes over when the first closes, in a deep folder", async (context) => {
    const { database: first, dataDir } = await fresh(context, join("deep".repeat(20), "deeper".repeat(20)));
    const second = openDatabase({ dataDir });
    context.onTestFinished(() => second.close());
    let closing;
    await second.transaction(async (tx) => {
      closing = first.close();
      await sleep(300);
      await tx.execute("insert into notes values ('during the close')");
    });
    await run(second, "insert into notes values ('after it')");
    await closing;
    expect(await count(second)).toBe(2);
  });

  test("rolls back a user who sits in a transaction while others wait, and forgets their settings", async (context) => {
    const passTime = hostClock(context);
    const { database, dataDir } = await fresh(context);
    let onClose;
    const dismissed = new Promise((resolve) => (onClose = resolve));
    const user = await otherClient(context, dataDir, onClose).reserve();
    await user`set default_transaction_read_only = on`;
    await user`begin read write`;
    await user`insert into notes values ('never committed')`;
    await Promise.all([run(database, "insert into notes values ('ours')"), passTime(dismissed, 500)]);
    expect(await run(database, "select note from notes")).toEqual([{ note: "ours" }]);
    await expect(user`commit`).rejects.toThrow();
  });

  test("keeps apart clients that use no transaction", async (context) => {
    const { dataDir } = await fresh(context);
    const clients = [1, 2, 3].map(() => otherClient(context, dataDir));
    const texts = Array.from({ length: 60 }, (_, n) => `${n}`.repeat(n * 1000));
    const echoes = await Promise.all(texts.map((sent, n) => clients[n % 3]`select ${sent} as echo`));
    expect(echoes.map(([row]) => row.echo)).toEqual(texts);
  });

  test("survives endless recursion, and comes back with its rows after its thread dies", async (context) => {
    const { database } = await fresh(context);
    await run(database, "insert into notes values ('kept')");
    const endless =
      "create function deeper() returns int language plpgsql as 'begin return deeper(); end'; select deeper()";
    await expect(run(database, endless)).rejects.toMatchObject({ code: "54001" });
    // PGlite cannot wait for more input in the middle of a statement, and takes that as fatal.
    await expect(run(database, "copy notes from stdin")).rejects.toBeInstanceOf(DatabaseUnavailable);
    expect(await count(database)).toBe(1);
  });

  test("vacuums, analyzes and checkpoints by itself", async (context) => {
    hostClock(context);
    const { database } = await fresh(context);
    await run(database, "insert into notes select repeat('x', 500) from generate_series(1, 40000)");
    const state = `
      select last_vacuum is not null as vacuumed, last_analyze is not null as analyzed,
        pg_current_wal_lsn() - redo_lsn < 1e6 as checkpointed
      from pg_stat_user_tables, pg_control_checkpoint()`;
    const aWhileLater = async () => {
      vi.advanceTimersByTime(15_000);
      return (await run(database, state))[0];
    };
    await expect.poll(aWhileLater).toEqual({ vacuumed: true, analyzed: true, checkpointed: true });
  });

  test("stops a statement at its deadline without a restart, in SQL and in PL/pgSQL", async (context) => {
    const { database } = await fresh(context);
    await markBackend(database);
    for (const endless of [ENDLESS, "do $$ begin loop end loop; end $$"]) {
      await expect(run(database, endless, { timeoutMs: 200 })).rejects.toBeInstanceOf(DatabaseUnavailable);
      expect(await isSameBackend(database)).toBe(true);
    }
  });

  test("under serve, slow pages give way to a write, and nothing restarts", async (context) => {
    const passTime = hostClock(context);
    const { database } = await fresh(context, "serving", openDatabaseToServe);
    await markBackend(database);
    let begin;
    const begun = new Promise((resolve) => (begin = resolve));
    const slowPage = (tx) => Promise.all([tx.execute(ENDLESS), begin()]);
    const page = database.transaction(slowPage, { readOnly: true, timeoutMs: 0 }).catch((error) => error);
    await begun;
    const writing = run(database, "insert into notes values ('not held up')");
    await passTime(page, 250);
    // Slowly now, since a statement that takes too long to stop does cost a restart.
    await passTime(writing, 10);

    expect(await page).toBeInstanceOf(DatabaseUnavailable);
    expect((await page).message).toMatch(/kept records waiting/);
    expect([await count(database), await isSameBackend(database)]).toEqual([1, true]);
  });

  test.skipIf(!psql)("answers psql, whose Ctrl-C stops a statement", async (context) => {
    const { database, dataDir } = await fresh(context);
    const session = spawn(psql, ["-XAt", "-h", dataDir, "-c", "\\d notes", "-c", "select pg_sleep(600)"]);
    expect(String(await once(session.stdout, "data"))).toMatch(/^note\|text/);
    const interrupting = setInterval(() => session.kill("SIGINT"), 200);
    expect(await text(session.stderr).finally(() => clearInterval(interrupting))).toMatch(/canceling statement/);
    expect(await count(database)).toBe(0);
  });

  test.for([
    ["PG_VERSION", "14\n", /Postgres 14 made it/],
    ["global/pg_control", "x".repeat(8192), /cannot open the embedded database.*(control|incompatible)/],
  ])("with a bad %s says why and leaves the folder alone", async ([file, contents, cause]) => {
    const dataDir = join(root, `copy${++copies}`);
    cpSync(template, dataDir, { recursive: true });
    writeFileSync(join(dataDir, "postgres", file), contents);
    const database = openDatabase({ dataDir });
    const error = await count(database).catch((error) => error);
    await database.close();
    expect(error).toBeInstanceOf(DatabaseUnusable);
    expect(error.message).toMatch(cause);
    expect(existsSync(join(dataDir, "postgres/base"))).toBe(true);
  });
});
