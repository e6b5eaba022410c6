// PGlite's initdb takes seconds and 800 MiB, so the build runs it and a first start only unpacks the result.
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { PGlite } from "@electric-sql/pglite";

const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const PACKED = `.cache/empty-database-${dependencies["@electric-sql/pglite"]}.json`;

/** Nothing uses the templates, and they are two thirds of the files. */
const DROP_TEMPLATES = [
  "update pg_database set datistemplate = false",
  "drop database template0",
  "drop database template1",
];

/** Gives the path of a file that src/store/embedded/boot.ts unpacks. */
export async function packedEmptyDatabase() {
  if (existsSync(PACKED)) return PACKED;
  const folder = mkdtempSync(join(tmpdir(), "decilog-"));
  const pglite = await PGlite.create({ dataDir: folder, initDbStartParams: ["--wal-segsize=4"] });
  for (const statement of DROP_TEMPLATES) await pglite.exec(statement);
  await pglite.close();
  const entries = readdirSync(folder, { recursive: true }).map((path) => {
    const place = join(folder, path);
    return statSync(place).isDirectory() ? [path] : [path, gzipSync(readFileSync(place)).toString("base64")];
  });
  mkdirSync(".cache", { recursive: true });
  writeFileSync(PACKED, JSON.stringify(entries));
  rmSync(folder, { recursive: true });
  return PACKED;
}
