import { exec } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { parse } from "yaml";
import { readPage } from "../page/read-page.js";
import { freePort } from "../support/cluster.js";
import { spawnCli, tempFolder } from "../support/decilog.js";
import { PATIENCE_MS } from "../support/patience.js";

const home = tempFolder();
const temp = join(home, "tmp");
// Stands for the user's own database and upstream, and holds the usual admin port unless something else does.
let contacts = 0;
const usersServer = createServer((socket) => {
  contacts++;
  socket.destroy();
});
const squatter = createServer().on("error", () => {});
let env;
let demo;
let url;
let listen;

beforeAll(async () => {
  await once(usersServer.listen(0, "127.0.0.1"), "listening");
  squatter.listen(8801, "127.0.0.1");
  const address = `127.0.0.1:${usersServer.address().port}`;
  mkdirSync(temp);
  writeFileSync(join(home, "decilog.yaml"), `upstreams: { hosted: { url: "http://${address}", format: systemone } }`);
  env = {
    HOME: home,
    XDG_DATA_HOME: home,
    TMPDIR: temp,
    DATABASE_URL: `postgres://me@${address}/mine`,
    DECILOG_DATA_DIR: join(home, "data"),
  };
  listen = `127.0.0.1:${await freePort()}`;
  demo = spawnCli(["demo", "--listen", listen], { env, cwd: home });
  await vi.waitFor(() => expect(demo.printed.stdout + demo.printed.stderr).toContain("Ctrl-C"), PATIENCE_MS);
  url = /Open (\S+)/.exec(demo.printed.stdout)[1];
});

afterAll(async () => {
  demo?.child.kill("SIGKILL");
  await demo?.exited;
  usersServer.close();
  squatter.close();
  rmSync(home, { recursive: true, force: true });
});

const question = async (name) => readPage(url + (await readPage(url)).link(name));

test("listens where it is told, and elsewhere takes a free port when the usual one is taken", async () => {
  expect((await fetch(`http://${listen}/no-such-upstream`)).status).toBe(404);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:(?!8801$)\d+$/);
});

test("shows days of history, an upgrade, one drift and 429s as soon as it gives its address", async () => {
  const page = await readPage(url);
  expect(page.rows("Calls").filter((row) => /\d( –)*$/.test(row)).length).toBeGreaterThan(40);
  expect(page.text).toContain("sorter-latest was answered by sorter-2.4 in place of sorter-2.3");
  expect(page.text.match(/(?<=Drift )\w+(?= ?: the share)/g)).toEqual(["refund_reason"]);
  expect(page.rows("Upstream errors")).toEqual([expect.stringContaining("429")]);
});

test("says that the data is synthetic, on the terminal and on the page", async () => {
  expect(demo.printed.stdout).toContain("synthetic");
  expect((await readPage(`${url}/decisions`)).text).toContain("all data is synthetic");
});

test("sends live calls through the proxy, under the history's question ids", async () => {
  const metrics = async () => (await readPage(`${url}/metrics`)).html;
  await expect.poll(metrics).toMatch(/^decilog_records_stored_total [1-9]/m);
  expect((await readPage(url)).text).toContain("on 7 questions");
});

test("prints commands that reach its database and not the user's", async () => {
  const [report, compare, sql] = demo.printed.stdout.split("\n").filter((line) => line.includes("decilog --config"));
  const [node, binary] = demo.child.spawnargs;
  const run = async (line) => {
    const command = line.replace("decilog --config", `"${node}" "${binary}" --config`);
    return (await promisify(exec)(command, { env, cwd: home })).stdout;
  };
  const [reported, compared, selected] = await Promise.all([run(report), run(compare), run(sql)]);
  expect(reported).toContain("sorter-2.3");
  expect(compared).toMatch(/^Safe to switch: sorter-mini .* would save/);
  expect(selected).toMatch(/refund_reason\W+damaged/);
});

test("labels arrive late, and show one question to be over-confident", async () => {
  const figures = async (name) => (await question(name)).rows("Served models")[0].replaceAll(",", "").split(" ");
  const labelled = async () => Number((await figures("refund_fraud"))[5]);
  await expect.poll(labelled, { interval: 1000 }).toBeGreaterThan(600);
  expect(Number((await figures("refund_fraud")).at(-1))).toBeGreaterThan(0.06);
  expect(Number((await figures("refund_reason")).at(-1))).toBeLessThan(0.05);
});

test("proves a threshold, gates by it, and raises the alarm", async () => {
  const config = parse(readFileSync(/--config (\S+)/.exec(demo.printed.stdout)[1], "utf8"));
  expect(config.projects.default.gates.review_spam.threshold).toBeGreaterThan(0.5);
  const metrics = async () => (await readPage(`${url}/metrics`)).html;
  await expect.poll(metrics).toContain('decilog_gate_breached{project="default",question="review_spam"} 1');
});

test("has a dynamic question and a family", async () => {
  expect((await question("best_article")).text).toMatch(/dynamic/i);
  expect((await question("result_*")).text).toContain("sorter-2.3");
});

test("leaves nothing behind, and has touched nothing of the user's", async () => {
  const configFile = /--config (\S+)/.exec(demo.printed.stdout)[1];
  expect(existsSync(configFile)).toBe(true);
  demo.child.kill("SIGINT");
  expect(await demo.exited).toMatchObject({ code: 0, stderr: "" });
  expect(readdirSync(home, { recursive: true }).sort()).toEqual(["decilog.yaml", "tmp"]);
  expect(contacts).toBe(0);
});
