import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { expect, test } from "vitest";

/** Each folder of src/ may import only folders before it, and only those listed. Biome checks for cycles. */
const MAY_IMPORT = {
  formats: [],
  record: ["formats"],
  spool: ["record"],
  client: ["record"],
  mock: ["formats"],
  config: ["formats", "record"],
  access: ["config"],
  proxy: ["config", "access"],
  store: ["formats", "record", "spool", "config"],
  metrics: ["formats", "record", "spool", "config", "proxy", "store"],
  recorder: ["formats", "record", "spool", "config", "proxy", "metrics"],
  admin: ["formats", "config", "access", "store", "recorder"],
  demo: ["formats", "record", "mock", "config", "store"],
};

function importsOf(folder) {
  const files = readdirSync(join("src", folder), { recursive: true }).filter((name) => /\.tsx?$/.test(name));
  return files.flatMap((name) => {
    const file = join(folder, name);
    const text = readFileSync(join("src", file), "utf8");
    return [...text.matchAll(/(?:from |import\()"([^"]+)"/g)].map(([, target]) =>
      target.startsWith(".") ? join(dirname(file), target) : target,
    );
  });
}

const folders = readdirSync("src", { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => name);

test.each(folders.filter((name) => name !== "cli"))("%s imports only what is upstream of it", (folder) => {
  const used = importsOf(folder).map((target) => target.split(sep)[0]);
  const others = used.filter((name) => folders.includes(name) && name !== folder);
  expect(new Set(others)).toEqual(new Set(MAY_IMPORT[folder]));
});

test.each(["formats", "record"])("%s touches no socket, file, database or metric", (folder) => {
  expect(
    importsOf(folder).filter((target) => /^(node:(fs|net|http)|undici|postgres|drizzle|prom-)/.test(target)),
  ).toEqual([]);
});
