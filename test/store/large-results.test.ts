import { afterAll, beforeAll, expect, test } from "vitest";
import { runCli } from "../support/decilog.js";
import { openTestDatabase } from "../support/postgres.js";

let database;
const sql = (query, flags = [], options?) => runCli(["sql", query, ...flags, "--data-dir", database.dataDir], options);
const numbers = (count) => `select generate_series(1, ${count}) as n`;
const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);

beforeAll(async () => {
  database = await openTestDatabase("embedded");
});
afterAll(() => database.close());

test.each([2000, 4001])("sql prints each of %i rows once and in order, in every form", async (count) => {
  expect(JSON.parse((await sql(numbers(count), ["--json"])).stdout)).toEqual(upTo(count).map((n) => ({ n })));
  expect((await sql(numbers(count), ["--csv"])).stdout).toBe(`n\n${upTo(count).join("\n")}\n`);
  const { stdout } = await sql(numbers(count));
  expect(stdout.match(/^ *\d+$/gm).map(Number)).toEqual(upTo(count));
  expect(stdout).toContain(`(${count.toLocaleString("en")} rows)`);
});

test("sql prints nothing of an earlier statement's rows, or of one that fails late", async () => {
  expect((await sql(`${numbers(5000)}; select 7 as m`, ["--csv"])).stdout).toBe("m\n7\n");
  expect((await sql(`${numbers(5000)}; select 7 as m where false`, ["--csv"])).stdout).toBe("m\n");
  expect(await sql(`select 1 / (5000 - n) from (${numbers(5000)}) t`, ["--csv"])).toMatchObject({
    code: 1,
    stdout: "",
  });
});

test("sql prints a result larger than its heap", async () => {
  const query = `select n, repeat('x', 500) as text from (${numbers(100_000)}) t`;
  const { code, stdout } = await sql(query, ["--json"], { nodeArgs: ["--max-old-space-size=40"] });
  expect([code, JSON.parse(stdout).length]).toEqual([0, 100_000]);
});

test("sql says so when a large result has nowhere to wait", async () => {
  const result = await sql(numbers(5000), [], { env: { TMPDIR: `${database.dataDir}/missing` } });
  expect(result).toMatchObject({ code: 1, stdout: "", stderr: expect.stringMatching(/^decilog: .*TMPDIR.*\n$/) });
});
