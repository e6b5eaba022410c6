import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, expect, test } from "vitest";
import { tempFolder } from "../support/decilog.js";
import { ANSWER, ASK, answering, call, nouls, rawClient } from "../support/wire.js";
import { useProxy } from "./harness.js";

const folder = tempFolder();
const stall = join(folder, "stall");
afterAll(() => rmSync(folder, { recursive: true }));

/** Stands for slow work: whichever thread parses the word stops until the test lets it go on. */
const HOOK = `import { existsSync, writeFileSync } from "node:fs";
  const { parse } = JSON;
  JSON.parse = (text, ...rest) => {
    if (String(text).includes("end-this-thread")) process.exit(1);
    if (String(text).includes("stall-this-thread") && !existsSync(${JSON.stringify(`${stall}.over`)})) {
      writeFileSync(${JSON.stringify(stall)}, "");
      const nothing = new Int32Array(new SharedArrayBuffer(4));
      for (let naps = 0; naps < 20000 && existsSync(${JSON.stringify(stall)}); naps++) Atomics.wait(nothing, 0, 0, 5);
      if (existsSync(${JSON.stringify(stall)})) process.exit(1);
    }
    return parse(text, ...rest);
  };`;
const settings = (url) => ({ upstreams: { typesafe: { url } } });
const rig = useProxy(settings, { nodeArgs: ["--import", `data:text/javascript,${encodeURIComponent(HOOK)}`] });

const MIB = 1 << 20;
const admin = (path, options) => call(rig.proxy.adminUrl, path, options);
const exchange = (fields) =>
  JSON.stringify({ format: "systemone", request: JSON.parse(ASK), response: JSON.parse(ANSWER), ...fields });
const WIDE = nouls(Array.from({ length: 5000 }, (_, n) => `rule_${n}`));
const MANY_TAGS = Object.fromEntries(Array.from({ length: 300_000 }, (_, index) => [`k${index}`, "v"]));

test.each([
  ["4 MiB of outcomes", "/v1/outcomes", { body: '{"outcomes": "stall-this-thread"}'.padEnd(4 * MIB) }, 400],
  ["300,000 tags", "/v1/exchanges", { body: exchange({ model: "stall-this-thread", tags: MANY_TAGS }) }, 202],
  [
    "a small body that unpacks to megabytes",
    "/v1/exchanges",
    {
      body: gzipSync(exchange({ model: "stall-this-thread" }).padEnd(7 * MIB)),
      headers: { "content-encoding": "gzip" },
    },
    202,
  ],
])("while the admin port works on %s, calls of any size and probes are answered", async (_, path, options, status) => {
  rmSync(`${stall}.over`, { force: true });
  const working = admin(path, options);
  await expect.poll(() => existsSync(stall)).toBe(true);
  for (const body of [ASK, ASK.padEnd(MIB / 2), ASK.padEnd(2 * MIB)]) {
    expect(rig.record((await call(rig.url, "/x", { body })).ids[0]).decisions).toHaveLength(1);
  }
  // This one needs a reading thread too.
  const wide = await call(rig.url, rig.on(answering(WIDE.answer)), { body: WIDE.ask });
  expect(rig.record(wide.headers["x-trimset-request-id"]).decisions).toHaveLength(5000);
  expect((await admin("/healthz", { method: "GET" })).status).toBe(200);
  writeFileSync(`${stall}.over`, "");
  rmSync(stall);
  expect((await working).status).toBe(status);
});

test("a request that ends the admin thread fails alone", async () => {
  expect((await admin("/v1/outcomes", { body: '"end-this-thread"'.padEnd(MIB) })).status).toBe(500);
  expect((await admin("/openapi.json", { method: "GET" })).status).toBe(200);
  expect((await call(rig.url, "/x")).text).toBe(ANSWER);
});

test("a reload reaches the admin thread", async () => {
  const statusFor = async (host) => (await admin("/openapi.json", { method: "GET", headers: { host } })).status;
  expect(await statusFor("admin.example")).toBe(403);
  rig.proxy.writeConfig({ ...settings(rig.upstream.url), allowed_hosts: ["admin.example"] });
  process.kill(rig.proxy.pid, "SIGHUP");
  await expect.poll(() => statusFor("admin.example")).toBe(200);
});

test.each([
  ["/v1/exchanges", 8],
  ["/v1/outcomes", 4],
])("%s refuses a chunked body as soon as it passes %i MiB", async (path, limit) => {
  const client = rawClient(rig.proxy.adminUrl).send(
    `POST ${path} HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n`,
  );
  // The body never ends.
  client.send(`${(400 * MIB).toString(16)}\r\n${" ".repeat(limit * MIB + 1)}`);
  expect(await client.until("body_too_large")).toMatch(/^HTTP\/1.1 413 /);
  client.socket.destroy();
});
