import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startStack, withRef } from "../clients/support.js";
import { runCli, tempFolder } from "../support/decilog.js";
import { copyEmptyDatabase } from "../support/embedded-template.js";
import { ANSWER, ASK, call, startScriptedUpstream } from "../support/wire.js";

const DAY = 86_400_000;
const folder = tempFolder();
const day = new Date(Date.now() - 40 * DAY).toISOString().slice(0, 10);
const ts = `${day}T09:30:00.250Z`;
const exchange = (external_ref, fields) => ({
  format: "systemone",
  upstream: "typesafe",
  ts,
  external_ref,
  request: JSON.parse(ASK),
  response: JSON.parse(ANSWER),
  ...fields,
});
const linesOf = (...lines) =>
  lines.map((line) => `${typeof line === "string" ? line : JSON.stringify(line)}\n`).join("");

let upstream, stack, config;
beforeAll(async () => {
  upstream = await startScriptedUpstream();
  config = {
    retention_days: 400,
    upstreams: { typesafe: { url: upstream.url }, anthropic: { url: upstream.url } },
    projects: { default: { proxy_max_body_mb: 0.1 }, spare: {} },
  };
  stack = await startStack(config);
});
afterAll(async () => {
  upstream.close();
  await stack?.close();
  rmSync(folder, { recursive: true });
});

const cli = (args, input) => runCli([...args, "--config", stack.configFile], { input });
const importing = (input, ...flags) => cli(["import", "-", ...flags], input);
const rowsOf = async (ref) =>
  (await stack.sql(`select to_json(r) from requests r where external_ref like '${ref}' order by external_ref`)).map(
    (row) => row.to_json,
  );

test("a line becomes what the proxy would have recorded, at its own time, and as the API would", async () => {
  await call(stack.url, "/typesafe/v1/systemone", { headers: withRef("same-proxied") });
  await call(stack.adminUrl, "/v1/exchanges", { body: JSON.stringify(exchange("same-posted")) });
  expect(await importing(linesOf(exchange("same-imported")))).toMatchObject({
    code: 0,
    stdout: "1 stored, 0 duplicates, 0 rejected\n",
    stderr: "",
  });
  const decisions = await stack.rows(
    3,
    "select upstream, question_id, probabilities, cost_usd, state_hash from decisions where external_ref like 'same-%'",
  );
  expect(decisions).toEqual(
    Array(3).fill({
      ...decisions[0],
      cost_usd: expect.closeTo(4.2e-6, 12),
      state_hash: decisions[0].state_hash ?? "a hash",
    }),
  );
  expect((await rowsOf("same-%")).slice(0, 2).map((row) => Date.parse(row.ts))).toEqual([
    Date.parse(ts),
    Date.parse(ts),
  ]);
});

test("importing again changes nothing, however the file was saved and with or without times", async () => {
  const lines = [
    exchange("again"),
    exchange("again"),
    exchange("again", { ts: undefined }),
    exchange("again", { ts: undefined, latency_ms: 5 }),
  ];
  const first = await importing(linesOf(...lines));
  expect(first).toMatchObject({
    stdout: "4 stored, 0 duplicates, 0 rejected\n",
    stderr: expect.stringContaining("2 calls had no `ts`"),
  });
  const before = await rowsOf("again");

  const respelled = lines
    .toReversed()
    .map((line) =>
      JSON.stringify({ tags: null, ...line, ts: line.ts && `${day} 11:30:00.25+02:00` }, null, 1).replaceAll("\n", ""),
    );
  const file = join(folder, "old.jsonl.gz");
  writeFileSync(file, gzipSync(`\ufeff${respelled.join("\r\n\r\n")}`));
  expect(await cli(["import", file])).toMatchObject({ code: 0, stdout: "0 stored, 4 duplicates, 0 rejected\n" });
  expect(await rowsOf("again")).toEqual(expect.arrayContaining(before));
});

test("each bad line is named, and the others are stored", async () => {
  const bad = [
    ['{"format": "systemone", "request": {', /not one valid JSON object/],
    [exchange("bad", { upstream: "nope" }), /upstream: expected one of typesafe, anthropic/],
    [exchange("bad", { ts: "01/02/2026" }), /ts: .*--date-order/],
    [exchange("bad", { ts: "2001-01-01" }), /ts: .*more than ten years ago/],
    [exchange("bad", { ts: Date.now() + DAY }), /ts: .*more than an hour ahead/],
    [exchange("bad", { timestamp: ts }), /timestamp: unknown field; expected .*ts/],
    [exchange("bad", { response: { error: { code: 429 } } }), /response: the body is an error/],
    [exchange("bad", { request: { state: "x".repeat(200_000) } }), /over 104857 bytes/],
    [JSON.stringify(exchange("café")), /not UTF-8/],
  ];
  const good = [
    exchange(77, { ts: Date.parse(ts) / 1000, latency_ms: "12.5" }),
    exchange("78", { ts: `${day} 15:00:00.250`, tags: { "a b": "c" } }),
  ];
  const input = Buffer.from(linesOf(...bad.map(([line]) => line), ...good), "latin1");
  const { code, stdout, stderr } = await importing(input, "--time-zone", "Asia/Kolkata");
  expect([code, stdout]).toEqual([1, "2 stored, 0 duplicates, 9 rejected\n"]);
  expect(stderr.trim().split("\n")).toEqual([
    ...bad.map(([, message], index) => expect.stringMatching(`^line ${index + 1}: .*${message.source}`)),
    expect.stringMatching(/^line 11: kept without a bad tag/),
  ]);
  expect((await rowsOf("7_")).map((row) => [Date.parse(row.ts), row.latency_ms])).toEqual([
    [Date.parse(ts), 12.5],
    [Date.parse(ts), null],
  ]);
});

test("a log that opens with other text loses none of its exchanges", async () => {
  const { stdout, stderr } = await importing(linesOf("[INFO] started", "{", "\0\0", exchange("after-banner")));
  expect(stdout).toBe("1 stored, 0 duplicates, 3 rejected\n");
  expect(stderr).toMatch(/^line 1: .*JSON object\nline 2: .*jq -c.*\nline 3: .*not UTF-8.*\n$/);
});

test("a file that is no JSON Lines gets one message", async () => {
  const many = Array(200).fill(exchange("other"));
  const inputs = ["\n\n", JSON.stringify(many, null, 2), Buffer.from(`\ufeff${linesOf(...many)}`, "utf16le")];
  expect(await Promise.all(inputs.map((input) => importing(input)))).toMatchObject(
    [/the file is empty/, /jq -c '\.\[\]'/, /not UTF-8/].map((message) => ({
      code: 1,
      stderr: expect.stringMatching(`^decilog: .*${message.source}.*\n$`),
    })),
  );
});

test("an import before the first start makes the secret that serve will hash states with", async () => {
  const dataDir = join(folder, "embedded");
  copyEmptyDatabase(dataDir);
  const { code, stderr } = await runCli(["import", "-", "--data-dir", dataDir], { input: linesOf(exchange("first")) });
  expect(stderr).not.toContain("state_hash");
  expect([code, existsSync(join(dataDir, "secret"))]).toEqual([0, true]);
});

test("calls that retention will remove are counted", async () => {
  const { code, stderr } = await importing(linesOf(exchange("old", { ts: Date.now() - 500 * DAY })));
  expect([code, stderr]).toEqual([0, "`retention_days` will soon remove 1 call again.\n"]);
});

test("a file lands again in a project that was deleted", async () => {
  const input = linesOf(exchange("backfill"));
  await importing(input, "--project", "spare");
  await cli(["delete", "--project", "spare", "--yes"]);
  expect(await rowsOf("backfill")).toEqual([]);
  await importing(input, "--project", "spare");
  expect(await rowsOf("backfill")).toMatchObject([{ project: "spare" }]);
});

test("reprice applies a new price to all that a row keeps, and a list price to a shadow", async () => {
  const usage = { input_tokens: 1000, output_tokens: 100 };
  const chat = (ref, reply) =>
    exchange(ref, {
      format: "chat",
      upstream: "anthropic",
      request: { model: "new" },
      response: { content: [], usage, ...reply },
    });
  const { stderr } = await importing(
    linesOf(
      chat("priced-1", { service_tier: "flex" }),
      chat("priced-2", {
        usage: { ...usage, cache_creation_input_tokens: 500, cache_creation: { ephemeral_1h_input_tokens: 500 } },
      }),
      chat("priced-3", { usage: { ...usage, server_tool_use: { web_search_requests: 1 } } }),
      exchange("priced-4", { response: { ...JSON.parse(ANSWER), model: "unlisted" } }),
    ),
  );
  expect(stderr).toContain("4 calls got no cost");
  await stack.sql(
    "update request_rows set model_served = 'jev-1.14.0', shadow_of = request_id where external_ref = 'priced-4'",
  );

  const anthropic = { url: upstream.url, prices: { new: { input: 2, cache_write_1h: 5, output: 10 } } };
  stack.writeConfig({ ...config, upstreams: { ...config.upstreams, anthropic } });
  expect((await cli(["reprice"])).stdout).toContain("Repriced 3 calls; 1 still unpriced.");
  const costs = (await rowsOf("priced-_")).map(({ cost_usd }) => cost_usd && Number(cost_usd.toPrecision(9)));
  expect(costs).toEqual([0.0015, 0.0055, null, 4.2e-6]);
});
