import { globalAgent } from "node:http";
import { describe, expect, test } from "vitest";
import { ASK, call, nouls, rawClient, spooled } from "../support/wire.js";
import { useProxy } from "./harness.js";

const MIB = 1 << 20;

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

describe("on a heap of 128 MiB", () => {
  const rig = useProxy((url) => ({ upstreams: { typesafe: { url } } }), { nodeArgs: ["--max-old-space-size=128"] });

  test("3,000 models and questions are all recorded, in 100 label values", async () => {
    const path = rig.on(async (request, response) => {
      const { model } = JSON.parse(Buffer.concat(await request.toArray()));
      response.end(nouls([model]).answer.replace('"m"', `"${model}"`));
    });
    await call(rig.url, "/x");
    let next = 0;
    const client = async () => {
      for (let n = next++; n < 3000; n = next++) {
        await call(rig.url, path, { body: nouls([`m${n}`]).ask.replace('"m"', `"m${n}"`), agent: globalAgent });
      }
    };
    await Promise.all(Array.from({ length: 16 }, client));
    expect(new Set((await rig.proxy.metrics()).match(/model="[^"]*"/g)).size).toBe(100);
    expect(await rig.proxy.metric("decisions_total", { model: "other" })).toBe(3000 - 98);
    expect(spooled(rig.proxy.dataDir).filter((record) => /^m\d/.test(record.model_served))).toHaveLength(3000);
  });
});
