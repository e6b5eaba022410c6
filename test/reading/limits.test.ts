import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { useProxy } from "../proxy/harness.js";
import { ANSWER, ASK, answering, bodyOf, call, nouls, rawClient } from "../support/wire.js";

const MIB = 1 << 20;
const withState = (stateJson) => ASK.replace('"The parcel is late."', stateJson);
const emptyObjects = `[${"{},".repeat(10 * MIB)}{}]`;

const rig = useProxy((url) => ({ upstreams: { typesafe: { url } } }), { nodeArgs: ["--max-old-space-size=128"] });
const unrecorded = (reason) => rig.proxy.metric("requests_unrecorded_total", { reason });
const recordOf = ({ ids, headers }) => rig.record(ids?.[0] ?? headers["x-trimset-request-id"]);
const hashOf = async (body) => recordOf(await call(rig.url, "/x", { body })).state_hash;
const discarding = () => rig.on((incoming, response) => incoming.resume().on("end", () => response.end(ANSWER)));
const peakMib = () => Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${rig.proxy.pid}/status`, "utf8"))[1]) / 1024;

async function expectForwardedWithGap(reason, options, path = "/x") {
  const before = await unrecorded(reason);
  const reply = await call(rig.url, path, options);
  expect([reply.status, await unrecorded(reason), recordOf(reply).unread]).toEqual([200, before + 1, reason]);
  expect(rig.upstream.seen.at(-1).body.equals(Buffer.from(options.body))).toBe(true);
  return recordOf(reply);
}

test("100 calls of 4 MB, all in flight at once, keep their decisions and their hash, off the disk", async () => {
  const body = Buffer.from(withState(JSON.stringify({ id: 7, thread: "The parcel is late. ".repeat(200_000) })));
  const path = discarding();
  const uploads = Array.from({ length: 100 }, () =>
    request(rig.url, { path, method: "POST", agent: false, headers: { "content-length": body.length } }),
  );
  await Promise.all(uploads.map((upload) => new Promise((sent) => upload.write(body.subarray(0, -200), sent))));
  const ids = await Promise.all(
    uploads.map(async (upload) => {
      const [reply] = await once(upload.end(body.subarray(-200)), "response");
      await bodyOf(reply);
      return reply.headers["x-trimset-decision-id"];
    }),
  );
  const alone = { state_hash: (await hashOf(body)) ?? "a hash", decisions: [expect.anything()] };
  for (const id of ids) expect(rig.record(id)).toMatchObject(alone);
  const spool = join(rig.proxy.dataDir, "spool");
  expect(
    readdirSync(spool)
      .map((name) => readFileSync(join(spool, name), "utf8"))
      .join(),
  ).not.toContain("parcel");
  // Holding the uploads would take 400 MB more.
  if (process.platform === "linux") expect(peakMib()).toBeLessThan(330);
});

test("beside seven stalled uploads, a call of 100 KB keeps its decisions", async () => {
  const head = `POST ${discarding()} HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${31 * MIB}\r\n\r\n`;
  const stalled = Array.from({ length: 7 }, (_, index) => {
    const start = index === 0 ? '{"state":{"a":"' : '{"questions":{"a":"';
    return rawClient(rig.url).send(head + start + "x".repeat(30 * MIB));
  });
  await expect.poll(() => rig.proxy.metric("copy_bytes")).toBeGreaterThan(205 * MIB);
  const wide = nouls(Array.from({ length: 1700 }, (_, n) => `rule_${n}`));
  expect(await hashOf(withState(`{"b":"${"x".repeat(100_000)}","a":1}`))).toHaveLength(64);
  expect(recordOf(await call(rig.url, rig.on(answering(wide.answer)), { body: wide.ask })).decisions).toHaveLength(
    1700,
  );

  // Only questions have to be kept, so only they can fail to fit.
  const record = await expectForwardedWithGap("memory", { body: ASK.replace("Is it urgent?", "x".repeat(29 * MIB)) });
  expect(record).toMatchObject({ model_requested: "jev-latest", input_tokens: 100 });
  for (const client of stalled) client.socket.destroy();
  await expect.poll(() => rig.proxy.metric("copy_bytes")).toBe(0);
});

test("30 MiB of {} is recorded: unhashed as the state, and in full anywhere else", async () => {
  const asState = recordOf(await call(rig.url, "/x", { body: withState(emptyObjects) }));
  expect([asState.decisions.length, asState.state_hash]).toEqual([1, undefined]);
  expect(await hashOf(ASK.replace("{", `{"other":${emptyObjects},`))).toBe((await hashOf(ASK)) ?? "a hash");
});

test("30 MiB of {} or of [ in the questions is too complex, and the call's usage is kept", async () => {
  for (const body of [ASK.replace('"Is it urgent?"', emptyObjects), `{"questions":${"[".repeat(30 * MIB)}`]) {
    expect((await expectForwardedWithGap("too_complex", { body })).input_tokens).toBe(100);
  }
});

test("a state has the same hash in a body of any size, compressed or not, on either thread", async () => {
  const padded = (bytes) => ASK.replace("{", "{".padEnd(bytes));
  const wide = nouls(Array.from({ length: 5000 }, (_, n) => `rule_${n}`)).ask;
  const zipped = await call(rig.url, "/x", { body: gzipSync(padded(MIB)), headers: { "content-encoding": "gzip" } });
  const hashes = [
    await hashOf(padded(MIB / 2)),
    await hashOf(padded(9 * MIB)),
    await hashOf(wide),
    recordOf(zipped).state_hash,
  ];
  expect(hashes).toEqual(Array(4).fill((await hashOf(ASK)) ?? "a hash"));
});

const gzipBomb = gzipSync(Buffer.concat(Array(256).fill(gzipSync(Buffer.alloc(16 * MIB, " ")))));
// 32,768 run-length blocks of 128 KiB each.
const zstdBomb = Buffer.from(`28b52ffd0058${"02001020".repeat(32_767)}03001020`, "hex");
test.each([
  ["gzip, gzip", gzipBomb],
  ["zstd", zstdBomb],
])("a small %s body that decodes to 4 GiB is too large, in either direction", async (encoding, body) => {
  const headers = { "content-encoding": encoding };
  await expectForwardedWithGap("too_large", { body, headers });
  await expectForwardedWithGap("too_large", { body: ASK }, rig.on(answering(body, headers)));
  expect((await call(rig.proxy.adminUrl, "/v1/exchanges", { body, headers })).status).toBe(413);
});

test("an exchange with a tag nested 5,000 deep loses that tag, and holds up nothing", async () => {
  const exchange = (requestJson) =>
    `{"format":"systemone","tags":{"team":"a","deep":${"[".repeat(5000)}${"]".repeat(5000)}},"request":${requestJson},"response":${ANSWER}}`;
  const large = withState(`"${"x".repeat(100_000)}"`);
  for (const requestJson of [large, JSON.stringify(large)]) {
    const headers = { "content-type": "application/json" };
    const posted = await call(rig.proxy.adminUrl, "/v1/exchanges", { body: exchange(requestJson), headers });
    const { tags, state_hash } = rig.record(JSON.parse(posted.text).request_id);
    expect([tags, state_hash]).toEqual([{ team: "a" }, (await hashOf(large)) ?? "a hash"]);
  }
});

test("a call of 7,000 questions, proxied or posted, keeps them all in their order", async () => {
  const names = Array.from({ length: 7000 }, (_, n) => `rule_${n}`);
  const { ask, answer } = nouls(names);
  const body = `{"format":"systemone","request":${ask},"response":${answer}}`;
  const posted = JSON.parse((await call(rig.proxy.adminUrl, "/v1/exchanges", { body })).text);
  const proxied = await call(rig.url, rig.on(answering(answer)), { body: ask });
  for (const { decisions } of [rig.record(posted.request_id), recordOf(proxied)]) {
    expect(decisions.map(([position, , name]) => [position, name])).toEqual([...names.entries()]);
  }
});

// Unguarded, the {} alone take 1.7 GB and each bomb 4 GiB. The stalled uploads filled `copy_max_mb`.
test.runIf(process.platform === "linux")("none of it took the process past 700 MiB", async () => {
  expect((await call(rig.url, "/x")).text).toBe(ANSWER);
  expect(peakMib()).toBeLessThan(700);
});
