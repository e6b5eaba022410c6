// The programs that decilog is compared with. Each is put into the temporary folder on first use.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const PORTKEY = "@portkey-ai/gateway@1.15.2";
export const RELEASE = "31eb2d3";
const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));

export function portkeyScript() {
  const folder = join(tmpdir(), "decilog-bench-portkey");
  const script = join(folder, "node_modules/@portkey-ai/gateway/build/start-server.js");
  if (!existsSync(script)) {
    execFileSync("npm", ["install", "--prefix", folder, "--ignore-scripts", PORTKEY], { stdio: "ignore" });
  }
  return script;
}

/** The first release, from `BENCH_RELEASE` or else built from this repository's history. */
export function releaseBinary() {
  const folder = process.env.BENCH_RELEASE ?? join(tmpdir(), `decilog-bench-${RELEASE}`);
  const binary = join(folder, "dist/cli/main.js");
  if (existsSync(binary)) return binary;
  if (process.env.BENCH_RELEASE) throw new Error(`BENCH_RELEASE must be a built copy of ${RELEASE}: no ${binary}`);
  mkdirSync(folder, { recursive: true });
  const archive = execFileSync("git", ["archive", RELEASE], { cwd: REPOSITORY, maxBuffer: 1 << 28 });
  execFileSync("tar", ["-x", "-C", folder], { input: archive });
  // Its `prepare` script builds it.
  execFileSync("npm", ["ci", "--include=dev"], { cwd: folder, stdio: ["ignore", "ignore", "inherit"] });
  return binary;
}
