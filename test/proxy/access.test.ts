import { writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { hashKey } from "../../src/access/keys.js";
import { ANSWER, answering, call, rawClient } from "../support/wire.js";
import { useProxy } from "./harness.js";

const key = (name, project, scopes) => ({ name, project, scopes, sha256: hashKey(`${name}-key`) });
const bearer = (name) => ({ authorization: `Bearer ${name}-key` });

describe("with no keys", () => {
  const rig = useProxy((url) => ({
    allowed_hosts: ["Decilog"],
    upstreams: { typesafe: { url }, based: { url: `${url}/tenant/a`, format: "systemone" } },
  }));

  test.each([
    [{ host: "localhost:1" }, 200],
    [{ host: "[::1]:8800", origin: "http://127.0.0.1:3000" }, 200],
    [{ host: "decilog:8800", origin: "https://DECILOG" }, 200],
    [{ host: "other.example" }, 403],
    [{ host: "localhost.other.example" }, 403],
    [{ host: "127.0.0.1.other.example" }, 403],
    [{ origin: "https://other.example" }, 403],
    [{ origin: "null" }, 403],
  ])("%j gets %i on both ports, and the probes stay open", async (headers, status) => {
    const get = async (path) => (await call(rig.proxy.adminUrl, path, { method: "GET", headers })).status;
    expect((await call(rig.url, "/typesafe/x", { headers })).status).toBe(status);
    expect([await get("/metrics"), await get("/healthz"), await get("/readyz")]).toEqual([status, 200, 200]);
  });

  test("a path that names no upstream gets 404 with the names", async () => {
    const { status, text } = await call(rig.url, "/v1/systemone");
    expect([status, JSON.parse(text).detail]).toEqual([404, expect.stringContaining("/typesafe, /based")]);
  });

  test.each([
    "/..",
    "/../b",
    "/x/../../b",
    "/%2e%2E/b",
    "/.%2e%2fb",
    "/..\\b",
    "/..;x/b",
    "//../b",
    "/./../b",
    "/%252e%252e/b",
    "/x%2fy/../../b",
  ])("%s cannot climb out of the base path", async (path) => {
    const before = rig.upstream.seen.length;
    expect([(await call(rig.url, `/based${path}`)).status, rig.upstream.seen.length]).toEqual([400, before]);
  });

  test("no target or header changes the origin called", async () => {
    const elsewhere = "127.0.0.1:1";
    await rawClient(rig.url).post(`http://${elsewhere}/typesafe/x`).until("HTTP/1.1 400");
    for (const path of [`/typesafe//${elsewhere}/x`, `/typesafe/@${elsewhere}`]) {
      expect((await call(rig.url, path, { headers: { host: elsewhere, "x-forwarded-host": elsewhere } })).text).toBe(
        ANSWER,
      );
      expect(rig.upstream.seen.at(-1).headers.host).toBe(new URL(rig.upstream.url).host);
    }
  });
});

describe("with one upstream", () => {
  const rig = useProxy((url) => ({ upstreams: { typesafe: { url } } }));

  test.each(["/openai/v1/decisions", "/OpenAI/v1/decisions"])(
    "%s is 404, so that one vendor's key never reaches another",
    async (path) => {
      const { status, text } = await call(rig.url, path);
      expect([status, JSON.parse(text).error.code, rig.upstream.seen]).toEqual([404, "unknown_upstream", []]);
    },
  );
});

const settings = (url) => ({
  upstreams: {
    a: { url, format: "systemone", api_key: "house-key", projects: ["shop"] },
    b: { url, format: "systemone" },
    gemini: { url, api_key: "house-key", projects: ["shop"] },
  },
  projects: { shop: { upstream: "a", prices: { "jev-latest": { input: 1 } } }, lab: {} },
  keys: [
    key("checkout", "shop", ["proxy"]),
    key("bench", "lab", ["proxy", "write"]),
    key("scraper", "lab", ["metrics"]),
  ],
});

describe("with keys", () => {
  const rig = useProxy(settings);
  const lastHeaders = () => rig.upstream.seen.at(-1).headers;

  test("a key in the header or the path gives its project, name, upstream and prices, under any Host", async () => {
    const inHeader = await call(rig.url, "/x", { headers: { "x-trimset-key": "checkout-key", host: "any.example" } });
    expect(lastHeaders()["x-trimset-key"]).toBeUndefined();
    const inPath = await call(rig.url, "/p/checkout-key/x");
    expect(rig.upstream.seen.at(-1).url).toBe("/x");
    const expected = { project: "shop", key_name: "checkout", upstream: "a", cost_usd: 0.0001, cost_source: "project" };
    expect([inHeader, inPath].map(({ ids }) => rig.record(ids[0]))).toMatchObject([expected, expected]);
  });

  test("projects hash the same state differently", async () => {
    const replies = await Promise.all(["checkout", "bench"].map((name) => call(rig.url, `/p/${name}-key/b/x`)));
    expect(new Set(replies.map(({ ids }) => rig.record(ids[0]).state_hash)).size).toBe(2);
  });

  test.each([
    ["/a/x", 401],
    ["/nowhere", 401],
    ["/p/wrong/a/x", 401],
    [`/p/${hashKey("checkout-key")}/a/x`, 401],
    ["/p/scraper-key/a/x", 403],
  ])("%s gets %i and reaches no upstream", async (path, status) => {
    const before = rig.upstream.seen.length;
    expect([(await call(rig.url, path)).status, rig.upstream.seen.length]).toEqual([status, before]);
  });

  test("api_key replaces the app's credential, for the listed projects only", async () => {
    await call(rig.url, "/p/checkout-key/a/x", { headers: { authorization: "Bearer own" } });
    expect(lastHeaders().authorization).toBe("Bearer house-key");
    await call(rig.url, "/p/checkout-key/a/x", { headers: { "x-api-key": "own" } });
    expect([lastHeaders()["x-api-key"], lastHeaders().authorization]).toEqual(["house-key", undefined]);
    await call(rig.url, "/p/bench-key/a/x", { headers: { authorization: "Bearer own" } });
    expect(lastHeaders().authorization).toBe("Bearer own");
  });

  test.each([
    ["/x?alt=sse", { "x-goog-api-key": "own" }],
    ["/x?key=own&alt=sse", {}],
  ])("Gemini's key replaces the app's in %s %j", async (path, headers) => {
    await call(rig.url, `/p/checkout-key/gemini${path}`, { headers });
    const { url, rawHeaders } = rig.upstream.seen.at(-1);
    expect([url, lastHeaders()["x-goog-api-key"]]).toEqual(["/x?alt=sse", "house-key"]);
    expect(rawHeaders.join()).not.toMatch(/own|Bearer/);
  });

  test("the admin port takes a Bearer token or a Basic password, with the right scope", async () => {
    const status = async (headers) => (await call(rig.proxy.adminUrl, "/metrics", { method: "GET", headers })).status;
    const basic = { authorization: `Basic ${btoa("anyone:scraper-key")}` };
    expect(await Promise.all([{}, bearer("wrong"), bearer("bench"), bearer("scraper"), basic].map(status))).toEqual([
      401, 401, 403, 200, 200,
    ]);
  });

  test("another site cannot post with the key that a browser remembers", async () => {
    const headers = { authorization: `Basic ${btoa(":bench-key")}`, origin: "https://other.example" };
    expect((await call(rig.proxy.adminUrl, "/v1/exchanges", { headers })).status).toBe(403);
  });
});

describe("a reload", () => {
  const rig = useProxy(settings);

  test("SIGHUP takes new keys without dropping a call, and a bad file changes nothing", async () => {
    let finish;
    const path = rig.on((request, response) => {
      finish = () => answering(ANSWER)(request, response);
    });
    const inFlight = call(rig.url, `/p/checkout-key/a${path}`);
    await expect.poll(() => finish).toBeDefined();
    const statuses = () =>
      Promise.all(["checkout", "fresh"].map(async (name) => (await call(rig.url, `/p/${name}-key/b/x`)).status));

    rig.proxy.writeConfig({ ...settings(rig.upstream.url), keys: [key("fresh", "shop", ["proxy"])] });
    process.kill(rig.proxy.pid, "SIGHUP");
    await expect.poll(statuses).toEqual([401, 200]);
    finish();
    expect(rig.record((await inFlight).ids[0]).key_name).toBe("checkout");

    for (const [text, cause] of [
      ["keys: 3", "keys: expected a list"],
      ["listen: 0.0.0.0:0", "beyond loopback"],
    ]) {
      writeFileSync(rig.proxy.configFile, text);
      process.kill(rig.proxy.pid, "SIGHUP");
      await expect.poll(rig.proxy.output).toMatch(new RegExp(`not reloaded.*${cause}`));
      expect(await statuses()).toEqual([401, 200]);
    }
  });
});
