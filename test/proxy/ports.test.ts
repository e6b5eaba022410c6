import { once } from "node:events";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { createPort } from "../../src/proxy/port.js";
import { ANSWER, answering, call, rawClient, spooled, startScriptedUpstream } from "../support/wire.js";
import { useProxy } from "./harness.js";

const GET = "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n";

test("slow headers are cut when their time is up, and an idle connection outlives them", {
  timeout: 20_000,
}, async () => {
  const server = createPort({ max: 10, onShed() {} }).on("request", (_, response) => response.end("served"));
  onTestFinished(() => server.close().closeAllConnections());
  expect(server.headersTimeout).toBe(60_000);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;

  const idle = rawClient(url).send(GET);
  expect(await idle.until("served")).toContain("Keep-Alive: timeout=620");
  server.headersTimeout = 200;
  await rawClient(url).send("GET / HTTP/1.1\r\nHo").until("HTTP/1.1 408");
  idle.received = "";
  await idle.send(GET).until("served");
});

describe("with 400 descriptors", () => {
  const others = [];
  beforeAll(async () => {
    for (const _ of [1, 2, 3]) others.push(await startScriptedUpstream());
    return () => others.map((other) => other.close());
  });
  const settings = (url) => ({
    upstreams: {
      typesafe: { url },
      ...Object.fromEntries(others.map((other, index) => [`other${index}`, { url: other.url, format: "systemone" }])),
    },
    projects: { default: { upstream: "typesafe" } },
  });
  const rig = useProxy(settings, {
    wrapper: ["sh", "-c", 'ulimit -n 400 && exec "$@"', "sh"],
  });

  /** A path whose calls wait until `finish`. */
  function stalled(upstream = rig.upstream) {
    const waiting = [];
    const path = upstream.on((request, response) => waiting.push(() => answering(ANSWER)(request, response)));
    return { path, waiting, finish: () => waiting.map((answer) => answer()) };
  }

  test("idle connections to both ports give way, and no call or record is lost", async () => {
    const { path, waiting, finish } = stalled();
    const inFlight = call(rig.url, path);
    await expect.poll(() => waiting.length).toBe(1);
    const idle = [rig.url, rig.proxy.adminUrl].flatMap((url) =>
      Array.from({ length: 450 }, (_, index) => rawClient(url).send(index % 2 ? "" : "POST /x HT")),
    );
    onTestFinished(() => idle.map((client) => client.socket.destroy()));
    await expect.poll(() => idle.filter((client) => !client.socket.closed).length).toBeLessThan(140);

    finish();
    for (const { ids } of [await inFlight, await call(rig.url, "/x")]) expect(rig.record(ids[0])).toBeDefined();
    for (const port of ["proxy", "admin"]) {
      expect(await rig.proxy.metric("connections_shed_total", { port })).toBeGreaterThan(300);
    }
    expect(await rig.proxy.metric("records_dropped_total")).toBe(0);
  });

  test("connections that one upstream's calls left idle give way to the next upstream's", async () => {
    for (const [index, upstream] of others.entries()) {
      const { path, waiting, finish } = stalled(upstream);
      const calls = Array.from({ length: 100 }, () => call(rig.url, `/other${index}${path}`));
      await expect.poll(() => waiting.length).toBe(100);
      finish();
      expect(new Set((await Promise.all(calls)).map(({ status }) => status))).toEqual(new Set([200]));
    }
    expect(await rig.proxy.metric("records_dropped_total")).toBe(0);
  });

  test("a call too many is refused with the cause, and all that are answered are recorded", async () => {
    const { path, waiting, finish } = stalled();
    const headers = { "x-trimset-external-ref": "crowd" };
    const calls = Array.from({ length: 105 }, () => call(rig.url, path, { headers }));
    await expect.poll(() => waiting.length).toBe(105);
    expect(await call(rig.url, path)).toMatchObject({ status: 503, text: expect.stringContaining("ulimit -n") });
    finish();
    await Promise.all(calls);
    expect(spooled(rig.proxy.dataDir).filter((record) => record.external_ref === "crowd")).toHaveLength(105);
  });
});
