import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { putAside } from "../../src/store/set-aside/set-aside.js";
import { batchOf, call, choice, noul, write } from "../sql/calls.js";
import { runCli, spawnCli, tempFolder } from "../support/decilog.js";
import { openTestDatabase } from "../support/postgres.js";

let database;
const cli = (...args) => runCli([...args, "--data-dir", database.dataDir]);
const json = async (query) => JSON.parse((await cli("sql", query, "--json")).stdout);

// The commands join this process's embedded database, as they would a running serve's.
beforeAll(async () => {
  database = await openTestDatabase("embedded");
});
afterAll(() => database.close());

describe("sql", () => {
  test("--json gives each type its natural form, and keeps what a number would round", async () => {
    const [row] = await json(`
      select count(*), 9007199254740993 as huge, 0.25 as share, 'NaN'::float8 as nan, array[1, null]::bigint[] as list,
        '{0.5,1}'::float8[] as probabilities, '{"a": 1}'::jsonb as tags, null as nothing, true as yes, '\\x01'::bytea as bytes,
        timestamptz '2026-01-02 03:04:05.678+02' as ts, date '2026-01-02' as day, array[timestamptz 'epoch'] as times, 1, 2`);
    expect(row).toEqual({
      count: 1,
      huge: "9007199254740993",
      share: 0.25,
      nan: "NaN",
      list: [1, null],
      probabilities: [0.5, 1],
      tags: { a: 1 },
      nothing: null,
      yes: true,
      bytes: "\\x01",
      ts: "2026-01-02T01:04:05.678Z",
      day: "2026-01-02",
      times: ["1970-01-01T00:00:00Z"],
      "?column?": 1,
      "?column?_2": 2,
    });
  });

  test("prints a table in which text cannot steer the terminal", async () => {
    const { stdout } = await cli("sql", "select * from (values (E'a\\033[2J\\n', 5), ('日本', 100)) as t (name, n)");
    expect(stdout.split("\n")).toEqual([
      "name            n",
      "------------  ---",
      "a\\u001b[2J\\n    5",
      "日本          100",
      "(2 rows)",
      "",
    ]);
  });

  test("--csv quotes what needs it and defuses formulas, but not negative numbers", async () => {
    const { stdout } = await cli("sql", `select '=1+1' as a, -1.50 as b, 'x,"y"' as c, null as d`, "--csv");
    expect(stdout).toBe(`a,b,c,d\n'=1+1,-1.50,"x,""y""",\n`);
  });

  test("with no rows still prints an array, or a header", async () => {
    expect(await json("select from decisions where false")).toEqual([]);
    expect((await cli("sql", "select 1 as n where false", "--csv")).stdout).toBe("n\n");
  });

  test("reads several statements from standard input, and prints the last one's rows", async () => {
    const input = "\ufeffcreate temp table t on commit drop as select 7 as n;\r\nselect n from t;\r\n";
    const { stdout } = await runCli(["sql", "-", "--json", "--data-dir", database.dataDir], { input });
    expect(JSON.parse(stdout)).toEqual([{ n: 7 }]);
  });

  test("reports a mistake in one line", async () => {
    expect(await cli("sql", "select latncy_ms from requests")).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringMatching(/^decilog: column "latncy_ms" does not exist \(at character 8\).*latency_ms.*\n$/),
    });
  });

  test("takes a query that starts with a comment", async () => {
    expect(await json("-- mine\nselect 1 as n")).toEqual([{ n: 1 }]);
  });

  test("turns down a COPY to the client", async () => {
    const { code, stderr } = await cli("sql", "copy migrations to stdout");
    expect([code, stderr]).toEqual([1, expect.stringMatching(/^decilog: COPY.*--csv\n$/)]);
  });
});

test("a new folder is not taken for a database with nothing to erase, and three commands can create it at once", async ({
  onTestFinished,
}) => {
  const parent = tempFolder();
  onTestFinished(() => rmSync(parent, { recursive: true }));
  const dataDir = join(parent, "typo");
  const inFolder = (...args) => runCli([...args, "--data-dir", dataDir]);
  expect(await inFolder("delete", "--external-ref", "rf-1001", "--yes")).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(/there is no embedded/),
  });
  expect(existsSync(dataDir)).toBe(false);

  const ask = (seconds) => inFolder("sql", `select count(*) from decisions, pg_sleep(${seconds})`, "--csv");
  const results = await Promise.all([0, 0.5, 0].map(ask));
  expect(results).toMatchObject(Array(3).fill({ code: 0, stdout: "count\n0\n" }));
  const said = new Set(results.map(({ stderr }) => stderr).filter(Boolean));
  expect([...said]).toEqual([`Creating a new embedded database in ${dataDir}/postgres.\n`]);
});

test("delete names the database in which nothing matches", async () => {
  expect(await cli("delete", "--external-ref", "rf-1001", "--yes")).toMatchObject({
    code: 0,
    stderr: `No call in the embedded database in ${database.dataDir}/postgres matches.\n`,
  });
});

test("migrate says when there is nothing to do", async () => {
  expect(await cli("migrate")).toMatchObject({ code: 0, stdout: "The database is up to date.\n" });
});

test("set-aside lists a record, and replays it once it is mended", async () => {
  const bad = call([[noul("late"), [0.2]]], { question_count: "x" });
  const { records, definitions } = batchOf([bad]);
  await putAside(database, records[0], definitions, "22P02: not a number");
  expect((await cli("set-aside", "list")).stdout).toMatch(new RegExp(`${bad.record.request_id}.*22P02`));
  expect(await cli("set-aside", "replay")).toMatchObject({ code: 1, stdout: expect.stringContaining("Still refused") });

  expect((await cli("sql", `update set_aside set record = replace(record, '"x"', '1')`)).stderr).toBe("UPDATE 1\n");
  expect(await cli("set-aside", "replay", bad.record.request_id)).toMatchObject({
    code: 0,
    stdout: "Stored 1 of 1.\n",
  });
  expect(await json("select answer from answers where question_name = 'late'")).toEqual([{ answer: "false" }]);
});

test("tail shows the latest decisions, then each new one once, however late it lands", async ({ onTestFinished }) => {
  const team = choice("team", ["billing", "shipping"]);
  const asked = (secondsAgo) =>
    call(
      [
        [team, [0.25, 0.75]],
        [noul("other"), [1]],
      ],
      { at: Date.now() - secondsAgo * 1000 },
    );
  const [old, recent, fresh, late, last] = [9, 5, 0, 900, 0].map(asked);
  await write(database, old, recent);
  const { child, printed, exited } = spawnCli([
    "tail",
    "-n",
    "1",
    "--question",
    "team",
    "--data-dir",
    database.dataDir,
  ]);
  onTestFinished(() => child.kill("SIGKILL"));
  await expect.poll(() => printed.stderr).toContain("Waiting");
  for (const next of [fresh, late, last]) {
    await write(database, next);
    await expect.poll(() => printed.stdout).toContain(next.id());
  }
  child.kill("SIGINT");

  const { code, stdout } = await exited;
  const lines = stdout.trim().split("\n");
  expect(code).toBe(0);
  expect(lines.map((line) => line.slice(-36))).toEqual([recent, fresh, late, last].map((shown) => shown.id()));
  expect(lines[0]).toMatch(/team +shipping +0\.75 +jev-1\.14\.0/);
});
