import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { stringify } from "yaml";
import { copyEmptyDatabase } from "./embedded-template.js";

const BINARY = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** A port where nothing listens: with it, `serve` forwards and spools but starts no database. */
export const NO_DATABASE = "postgres://nobody@127.0.0.1:1/none";

/** The developer's own settings must not reach a test. */
function cleanEnv(env) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(DECILOG_|DATABASE_URL|(HTTPS?|NO)_PROXY)/i.test(name),
  );
  return { ...Object.fromEntries(inherited), ...env };
}

export function tempFolder() {
  return mkdtempSync(join(tmpdir(), "decilog-"));
}

/** Starts the built binary. `exited` gives `{ code, signal, stdout, stderr }`. */
export function spawnCli(args, { env = {}, cwd = tmpdir(), nodeArgs = [], wrapper = [], binary = BINARY } = {}) {
  const [program, ...rest] = [...wrapper, process.execPath, ...nodeArgs, binary, ...args];
  const child = spawn(program, rest, { env: cleanEnv(env), cwd });
  const printed = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      printed[stream] += text;
    });
  }
  const killWithUs = () => child.kill("SIGKILL");
  process.setMaxListeners(0).on("exit", killWithUs);
  const exited = once(child, "close").then(([code, signal]) => {
    process.off("exit", killWithUs);
    return { code, signal, ...printed };
  });
  return { child, printed, exited };
}

export function runCli(args, { input = "", ...options } = {}) {
  const { child, exited } = spawnCli(args, options);
  child.stdin.on("error", () => {}).end(input);
  return exited;
}

/** Runs `decilog serve` on free ports. A data folder that the caller did not give is removed by `stop`. */
export async function startDecilog({
  config = {},
  env = {},
  args = [],
  nodeArgs,
  wrapper,
  binary,
  dataDir,
  databaseUrl,
} = {}) {
  const scratch = tempFolder();
  const configFile = join(scratch, "decilog.yaml");
  const base = {
    listen: "127.0.0.1:0",
    admin_listen: "127.0.0.1:0",
    data_dir: dataDir ?? join(scratch, "data"),
    database_url: databaseUrl,
    ...(databaseUrl === NO_DATABASE && { shutdown: { drain_s: 0, calls_s: 1 } }),
  };
  if (!dataDir && !databaseUrl) copyEmptyDatabase(base.data_dir);
  const writeConfig = (settings) => writeFileSync(configFile, stringify({ ...base, ...settings }));
  writeConfig(config);
  const { child, printed, exited } = spawnCli(["serve", "--config", configFile, ...args], {
    env,
    nodeArgs,
    wrapper,
    binary,
  });
  const output = () => printed.stdout + printed.stderr;
  const [, url, adminUrl] = await new Promise((resolve, reject) => {
    child.stdout.on("data", () => {
      const urls = /proxy +(\S+)\s+admin +(\S+)\n/.exec(printed.stdout);
      if (urls) resolve(urls);
    });
    exited.then(({ code }) => reject(new Error(`decilog exited with ${code}: ${output()}`)));
  });

  const metrics = async (key?: string) => {
    const reply = await fetch(`${adminUrl}/metrics`, { headers: key ? { authorization: `Bearer ${key}` } : {} });
    return reply.text();
  };
  return {
    url,
    adminUrl,
    dataDir: base.data_dir,
    configFile,
    writeConfig,
    pid: child.pid,
    /** Resolves with `{ code, signal, stdout, stderr }`. */
    exited,
    output,
    /** The text of a scrape. */
    metrics,
    /** The sum of the series of `decilog_<name>` that have these labels; undefined if there is none. */
    async metric(name, labels = {}, key?: string) {
      const wanted = Object.entries(labels).map(([label, value]) => `${label}="${value}"`);
      const lines = (await metrics(key))
        .split("\n")
        .filter((line) => line.split(/[{ ]/)[0] === `decilog_${name}` && wanted.every((pair) => line.includes(pair)));
      return lines.length > 0 ? lines.reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0) : undefined;
    },
    /** Rows through `decilog sql --json`. */
    async sql(query) {
      const { code, stdout, stderr } = await runCli(["sql", query, "--json", "--config", configFile], { env });
      if (code !== 0) throw new Error(stderr);
      return JSON.parse(stdout);
    },
    async stop(signal = "SIGTERM") {
      child.kill(signal);
      const result = await exited;
      rmSync(scratch, { recursive: true, force: true });
      return result;
    },
  };
}
