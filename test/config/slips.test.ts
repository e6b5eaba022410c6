import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { loadConfig } from "../../src/config/load.js";
import { tempFolder } from "../support/decilog.js";

const folder = tempFolder();
afterAll(() => rmSync(folder, { recursive: true }));

function load(text, env = {}) {
  const config = join(folder, "decilog.yaml");
  writeFileSync(config, text);
  return loadConfig({ config }, env);
}

async function expectRefusal(text, message) {
  const error = await load(text).catch((thrown) => thrown);
  expect(error.message).toMatch(message);
  expect(error.message).not.toMatch(/hunter2|\n/);
}

test.each([
  ["upstreams: { ollama: { prices: { m: { input: 0,042 } } } }", /prices.m: a comma splits a number/],
  ["upstreams: { openai: { url:http://127.0.0.1:9 } }", /openai.url: expected a colon and a space/],
  ["upstreams: { openai: { api_key:hunter2 } }", /openai.api_key: expected a colon and a space/],
  ["upstreams: { openai: { api_key=hunter2 } }", /openai.api_key: expected a colon and a space/],
  ["upstreams:\n  openai:\n    ollama:", /openai.ollama: unknown setting/],
])("a slip that YAML reads as an empty setting is refused: %s", expectRefusal);

test.each([
  ["upstreams:\n  openai:\n    api_key: ${KEY:-hunter2}", /openai.api_key: expected a variable as \$\{VAR\}/],
  ["upstreams:\n  openai:\n    api_key: ${ KEY }", /openai.api_key: expected a variable as/],
  ["upstreams:\n  openai:\n    api_key: !env hunter2", /line 3: Unknown tag/],
  ["upstreams:\n  openai:\n    api_key: {{KEY}}", /line 3: .*write a variable as/],
  [Buffer.from("data_dir: ./café", "latin1"), /data_dir: not UTF-8/],
  ["retention_days: 9999999", /retention_days: expected at most/],
  ["keys: []\nkeys: []", /line 2: .*under the earlier one/],
  ["listen: 1\n---\nlisten: 2", /line 2: .*remove the ---/],
])("text that would not mean what it says is refused: %s", expectRefusal);

test("a variable's value may hold what the file may not", async () => {
  const { upstreams } = await load("upstreams: { openai: { api_key: ${KEY} } }", { KEY: "a${b:-c}" });
  expect(upstreams.get("openai").apiKey.value).toBe("a${b:-c}");
});

test("names that look like numbers keep their spelling, and mappings still merge", async () => {
  const { projects } = await load(`projects:
    007: &shared { prices: { 1.10: { input: 1 } } }
    other: { <<: *shared, upstream: openai }`);
  expect([...projects.keys()]).toEqual(["007", "other"]);
  expect([...projects.get("other").prices.keys()]).toEqual(["1.10"]);
});
