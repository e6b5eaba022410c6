import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { expect, test } from "vitest";

/** Each folder of src/ may import only folders before it, and only those listed. Biome checks for cycles. */
const MAY_IMPORT = {
  formats: [],
  pricing: ["formats"],
  record: ["formats", "pricing"],
  spool: ["record"],
  client: ["formats", "record"],
  mock: ["formats", "pricing"],
  config: ["formats", "pricing", "record"],
  access: ["config"],
  proxy: ["config", "access"],
  capture: ["formats", "record", "config", "proxy"],
  store: ["formats", "record", "spool", "config"],
  analysis: ["formats", "pricing", "record", "config", "store"],
  metrics: ["formats", "record", "spool", "config", "proxy", "capture", "store", "analysis"],
  gate: ["formats", "record", "config", "capture", "store", "analysis", "metrics"],
  shadow: ["formats", "pricing", "record", "config", "proxy", "capture", "store", "analysis", "metrics"],
  import: ["formats", "record", "config", "capture", "store"],
  move: ["store", "analysis", "shadow"],
  api: ["formats", "record", "config", "access", "capture", "store", "analysis"],
  page: ["formats", "record", "config", "access", "store", "analysis", "api"],
  demo: ["formats", "pricing", "record", "mock", "config", "store", "analysis", "metrics", "gate"],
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

test.each(folders.filter((name) => name !== "cli" && name !== "service"))(
  "%s imports only what is upstream of it",
  (folder) => {
    const used = importsOf(folder).map((target) => target.split(sep)[0]);
    const others = used.filter((name) => folders.includes(name) && name !== folder);
    expect(others.filter((name) => !MAY_IMPORT[folder].includes(name))).toEqual([]);
  },
);

test.each(["formats", "record"])("%s touches no socket, file, database or metric", (folder) => {
  expect(
    importsOf(folder).filter((target) => /^(node:(fs|net|http)|undici|postgres|drizzle|prom-)/.test(target)),
  ).toEqual([]);
});

test("the proxy starts to listen without the libraries of the database and the admin port", () => {
  const loaded = new Set(["cli/main.ts", "cli/serve.ts", "service/run.ts"].map((file) => join("src", file)));
  for (const file of loaded) {
    if (!file.startsWith("src")) continue;
    for (const [, target] of readFileSync(file, "utf8").matchAll(
      /^(?:import|export) (?!type )[^;]*?from "([^"]+)"/gm,
    )) {
      loaded.add(target.startsWith(".") ? join(dirname(file), target).replace(/\.js$/, ".ts") : target);
    }
  }
  expect(loaded).toContain("undici");
  expect([...loaded].filter((name) => /^(drizzle|postgres|hono|@hono|@electric|@pydantic|luxon)/.test(name))).toEqual(
    [],
  );
});
