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
