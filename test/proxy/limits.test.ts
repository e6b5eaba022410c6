import { readFileSync } from "node:fs";
import { globalAgent } from "node:http";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { ANSWER, ASK, answering, call, nouls, rawClient, spooled } from "../support/wire.js";
import { useProxy } from "./harness.js";

const MIB = 1 << 20;
const withState = (stateJson) => ASK.replace('"The parcel is late."', stateJson);

describe("the body limit", () => {
  const rig = useProxy((url) => ({ upstreams: { typesafe: { url } }, projects: { shop: { proxy_max_body_mb: 1 } } }));

  test("lets exactly the limit through", async () => {
    expect((await call(rig.url, "/x", { body: ASK.padEnd(MIB) })).ids).toHaveLength(1);
  });

  test.each(["", "Expect: 100-continue\r\n"])("refuses a declared excess before the upload %j", async (expectation) => {
    const before = rig.upstream.seen.length;
    const client = rawClient(rig.url).send(
      `PUT /x HTTP/1.1\r\nHost: localhost\r\n${expectation}Content-Length: ${MIB + 1}\r\n\r\n`,
    );
    expect(await client.until("projects.shop.proxy_max_body_mb")).toMatch(/^HTTP\/1.1 413 /);
    expect(rig.upstream.seen).toHaveLength(before);
    client.socket.destroy();
  });

  test.each([{}, { "transfer-encoding": "chunked" }])(
    "is told to a client that sends it all first %j",
    async (headers) => {
      expect((await call(rig.url, "/x", { headers, body: Buffer.alloc(20 * MIB) })).status).toBe(413);
    },
  );
});

describe("the reading limits, on a heap of 128 MiB", () => {
  const rig = useProxy((url) => ({ copy_max_mb: 64, upstreams: { typesafe: { url } } }), {
    nodeArgs: ["--max-old-space-size=128"],
  });
  const unrecorded = (reason) => rig.proxy.metric("requests_unrecorded_total", { reason });
  const emptyObjects = `[${"{},".repeat(10 * MIB)}{}]`;

  async function expectForwardedAndCounted(reason, options, path = "/x") {
    const before = await unrecorded(reason);
    const reply = await call(rig.url, path, options);
    expect([reply.status, await unrecorded(reason)]).toEqual([200, before + 1]);
    expect(rig.upstream.seen.at(-1).body.equals(Buffer.from(options.body))).toBe(true);
  }

  test("30 MiB of {} as the state is recorded, unhashed", async () => {
    const { ids } = await call(rig.url, "/x", { body: withState(emptyObjects) });
    expect([rig.record(ids[0]).decisions.length, rig.record(ids[0]).state_hash]).toEqual([1, undefined]);
  });

  test("30 MiB of {} or of [ anywhere else is too complex", async () => {
    await expectForwardedAndCounted("too_complex", { body: ASK.replace("{", `{"other":${emptyObjects},`) });
    await expectForwardedAndCounted("too_complex", { body: `{"other":${"[".repeat(30 * MIB)}` });
  });

  test("a large state gets the same hash on either thread", async () => {
    const hashOf = async (body) => rig.record((await call(rig.url, "/x", { body })).ids[0]).state_hash;
    const hashes = [await hashOf(ASK), await hashOf(ASK.padEnd(MIB / 2)), await hashOf(ASK.padEnd(9 * MIB))];
    expect(hashes).toEqual(Array(3).fill(expect.stringMatching(hashes[0])));
  });

  test("a small body that decodes to a mebibyte is recorded", async () => {
    const reply = await call(rig.url, "/x", {
      body: gzipSync(ASK.padEnd(MIB)),
      headers: { "content-encoding": "gzip" },
    });
    expect(rig.record(reply.ids[0]).decisions).toHaveLength(1);
  });

  const gzipBomb = gzipSync(Buffer.concat(Array(256).fill(gzipSync(Buffer.alloc(16 * MIB)))));
  // 32,768 run-length blocks of 128 KiB each.
  const zstdBomb = Buffer.from(`28b52ffd0058${"02001020".repeat(32_767)}03001020`, "hex");
  test.each([
    ["gzip, gzip", gzipBomb],
    ["zstd", zstdBomb],
  ])("a small %s body that decodes to 4 GiB is too large, in either direction", async (encoding, body) => {
    const headers = { "content-encoding": encoding };
    await expectForwardedAndCounted("too_large", { body, headers });
    await expectForwardedAndCounted("too_large", { body: ASK }, rig.on(answering(body, headers)));
  });

  test("past copy_max_mb large calls go unrecorded, and small ones do not", async () => {
    const stalled = [1, 2].map(() =>
      rawClient(rig.url).send(
        `POST /x HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${30 * MIB}\r\n\r\n${" ".repeat(23 * MIB)}`,
      ),
    );
    await expect.poll(() => rig.proxy.metric("copy_bytes")).toBe(46 * MIB);
    await expectForwardedAndCounted("memory", { body: ASK.padEnd(5 * MIB) });
    expect((await call(rig.url, "/x")).ids).toHaveLength(1);
    for (const client of stalled) client.socket.destroy();
    await expect.poll(() => rig.proxy.metric("copy_bytes")).toBe(0);
  });

  test("10,000 models and questions are all recorded, in 100 label values", async () => {
    const path = rig.on(async (request, response) => {
      const { model } = JSON.parse(Buffer.concat(await request.toArray()));
      response.end(nouls([model]).answer.replace('"m"', `"${model}"`));
    });
    let next = 0;
    const client = async () => {
      for (let n = next++; n < 10_000; n = next++) {
        await call(rig.url, path, { body: nouls([`m${n}`]).ask.replace('"m"', `"m${n}"`), agent: globalAgent });
      }
    };
    await Promise.all(Array.from({ length: 16 }, client));
    expect(new Set((await rig.proxy.metrics()).match(/model="[^"]*"/g)).size).toBe(100);
    expect(await rig.proxy.metric("decisions_total", { model: "other" })).toBe(10_000 - 98);
    expect(spooled(rig.proxy.dataDir).filter((record) => /^m\d/.test(record.model_served))).toHaveLength(10_000);
  });

  // The peak moves with when each thread collects. Unguarded, the {} alone take 1.7 GB and each bomb 4 GiB.
  test.runIf(process.platform === "linux")("none of it took the process past 1 GiB", async () => {
    expect((await call(rig.url, "/x")).text).toBe(ANSWER);
    const peakKib = Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${rig.proxy.pid}/status`, "utf8"))[1]);
    expect(peakKib).toBeLessThan(1024 * 1024);
  });
});
