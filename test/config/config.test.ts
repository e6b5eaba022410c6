import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { loadConfig } from "../../src/config/load.js";
import { tempFolder } from "../support/decilog.js";

const folder = tempFolder();
afterAll(() => rmSync(folder, { recursive: true }));

function load(text, flags = {}, env = {}) {
  const config = join(folder, "decilog.yaml");
  writeFileSync(config, text);
  return loadConfig({ config, ...flags }, env);
}
const HASH = "ab".repeat(32);

test("an empty file gives every built-in, on loopback, with the embedded database", async () => {
  const config = await load("# nothing\n");
  expect([...config.upstreams.keys()]).toEqual([
    "typesafe",
    "openai",
    "ollaya",
    "ollama",
    "openrouter",
    "anthropic",
    "gemini",
    "vercel",
    "cloudflare",
  ]);
  expect(config).toMatchObject({ listen: { host: "127.0.0.1", port: 8800 }, databaseUrl: undefined });
});

test("flags beat the environment, which beats the file", async () => {
  const file = "listen: 127.0.0.1:1\nadmin_listen: ${UNSET}\ndata_dir: ./data";
  const config = await load(file, { listen: "3" }, { DECILOG_LISTEN: "2", DECILOG_ADMIN_LISTEN: "[::1]:2" });
  expect(config).toMatchObject({
    listen: { port: 3 },
    adminListen: { host: "::1", port: 2 },
    dataDir: join(folder, "data"),
  });
});

test("variables stay text, and may stand in a one-line mapping or for a number", async () => {
  const config = await load(
    "retention_days: ${DAYS}\nupstreams: { typesafe: { api_key: ${KEY} } }",
    {},
    { KEY: "a: #$& }", DAYS: "30" },
  );
  expect([config.upstreams.get("typesafe").apiKey.value, config.retentionDays]).toEqual(["a: #$& }", 30]);
});

test("a file with a BOM, CRLF and empty sections reads like a clean one", async () => {
  const clean = await load("upstreams:\n  typesafe: {}\n");
  expect(await load("\ufeff---\r\nupstreams:\r\n  typesafe:   \r\nprojects:\r\nkeys:\r\n")).toEqual(clean);
});

test("a preset's fields can be overridden, and its list prices apply in any format", async () => {
  const { upstreams } = await load(`upstreams:
    typesafe: { url: "http://127.0.0.1:9/a/", prices: { extra: { input: 1 } } }
    talk: { preset: openai, format: chat }`);
  expect(upstreams.get("typesafe")).toMatchObject({
    origin: "http://127.0.0.1:9",
    basePath: "/a",
    maxBodyBytes: 32 << 20,
  });
  expect([...upstreams.get("typesafe").prices.keys()]).toEqual(["extra"]);
  expect(upstreams.get("talk").priceList).toBe("openai");
});

test("--upstream leaves one upstream, by name or URL", async () => {
  const file = "projects: { shop: { upstream: openai } }";
  expect([...(await load(file, { upstream: "ollama" })).upstreams.keys()]).toEqual(["ollama"]);
  const { upstreams } = await load(file, { upstream: "http://127.0.0.1:9", format: "iryx" });
  expect([...upstreams.values()]).toMatchObject([{ name: "default", format: "iryx", maxBodyBytes: 8 << 20 }]);
});

describe("a fault is named by its path", () => {
  test.each([
    ["lisen: 1", /decilog.yaml: lisen: unknown setting; expected one of listen, /],
    ["listen: localhost", /listen: expected host:port/],
    ["listen: 127.0.0.1:99999", /listen: expected host:port/],
    ["retention_days: 0", /retention_days: expected a whole number, 1 or more/],
    ["spool_max_mb: 4 GB", /spool_max_mb: expected a number above 0/],
    ["database_url: mysql://u:hunter2@h/d", /database_url: expected a URL that starts with postgres:/],
    ["data_dir: ${NOWHERE}", /data_dir: the environment variable NOWHERE is not set/],
    ["allowed_hosts: [https://a]", /allowed_hosts\[0\]: expected a host name/],
    ["upstreams: [typesafe]", /upstreams: expected a mapping/],
    ["upstreams: { v1: { preset: openai } }", /upstreams.v1: expected a name other than p, v1/],
    ["upstreams: { mine: {} }", /upstreams.mine.url: required/],
    ["upstreams: { mine: { url: 'http://a' } }", /upstreams.mine.format: required/],
    ["upstreams: { openai: { url: 'https://u:hunter2@a' } }", /upstreams.openai.url: expected an http/],
    ["upstreams: { openai: { format: openai } }", /upstreams.openai.format: expected one of systemone, /],
    ["upstreams: { openai: { prices: { m: { input: '0,5' } } } }", /prices.m.input: expected a number/],
    ["upstreams: { openai: { prices: { m: { output: 1 } } } }", /prices.m: expected `input`/],
    [
      "upstreams: { openai: { api_key: hunter2 } }\nprojects: { a: {}, b: {} }",
      /openai.projects: required with `api_key`/,
    ],
    ["projects: { shop: { upstream: nope } }", /projects.shop.upstream: expected one of typesafe, /],
    ["keys: [{ name: a, scopes: [proxy], sha256: hunter2 }]", /keys\[0\].sha256: expected the key's SHA-256/],
    [`keys: [{ name: a, scopes: [admin], sha256: ${HASH} }]`, /keys\[0\].scopes\[0\]: expected one of proxy, /],
    [`keys: [{ name: a, project: x, scopes: [read], sha256: ${HASH} }]`, /keys\[0\].project: expected one of default/],
    [`auth: none\nkeys: [{ name: a, scopes: [read], sha256: ${HASH} }]`, /auth: .* cannot stand beside `keys`/],
    ["upstreams:\n\topenai: { api_key: hunter2 }", /line 2: Tabs are not allowed/],
    ["listen: 1\nlisten: 2", /line 2: Map keys must be unique/],
    ["just words", /expected a mapping of settings/],
    [Buffer.from("\ufefflisten: 1", "utf16le"), /not UTF-8/],
  ])("%s", async (text, message) => {
    const error = await load(text).catch((thrown) => thrown);
    expect(error.message).toMatch(message);
    expect(error.message).not.toMatch(/hunter2|\n/);
  });

  test("or by its variable", async () => {
    await expect(load("", {}, { DECILOG_LISTEN: "x" })).rejects.toThrow(/^DECILOG_LISTEN: listen: expected host:port/);
    await expect(load("", {}, { DECILOG_REQUIRE_DATABASE: "1" })).rejects.toThrow("set DATABASE_URL");
  });
});
