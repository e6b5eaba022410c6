import { execFile, execFileSync, spawn } from "node:child_process";
import { randomBytes, randomInt } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { chownSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import postgres from "postgres";
import { findProgram } from "./programs.js";

/** Debian keeps the server's programs off the PATH. */
function debianFolders() {
  try {
    const versions = readdirSync("/usr/lib/postgresql").sort((a, b) => b - a);
    return versions.map((version) => `/usr/lib/postgresql/${version}/bin`);
  } catch {
    return [];
  }
}

const initdb = findProgram("initdb", debianFolders());
export const hasPostgres = initdb !== undefined;

/** Spawn options for the servers that refuse to run as root. */
export function unprivileged() {
  if (process.getuid() !== 0) return {};
  const id = (flag) => Number(execFileSync("id", [flag, "nobody"]));
  return { uid: id("-u"), gid: id("-g") };
}

/** Writes a file that only such a server can read. */
export function writeServerFile(path, contents) {
  writeFileSync(path, contents, { mode: 0o600 });
  handOver(path);
}

export function serverFolder() {
  return handOver(mkdtempSync(join(tmpdir(), "decilog-pg-")));
}

function handOver(path) {
  const { uid, gid } = unprivileged();
  if (uid !== undefined) chownSync(path, uid, gid);
  return path;
}

/**
 * A port that stays this process's own, even while nothing listens on it. It is below those that the kernel hands out,
 * and holding the UDP port of the same number keeps other test processes off it.
 */
export async function freePort() {
  for (;;) {
    const port = randomInt(20_000, 32_768);
    const claim = createSocket("udp4").unref();
    try {
      await once(claim.bind(port, "127.0.0.1"), "listening");
      const probe = createServer().listen(port, "127.0.0.1");
      await once(probe, "listening");
      await once(probe.close(), "close");
      return port;
    } catch (error) {
      claim.close();
      if (error.code !== "EADDRINUSE") throw error;
    }
  }
}

/** Runs statements one by one on a connection of their own, and returns the last one's rows. */
export async function query(url, ...statements) {
  const client = postgres(url, { max: 1, prepare: false, onnotice: () => {} });
  try {
    let rows;
    for (const statement of statements) rows = await client.unsafe(statement);
    return [...rows];
  } finally {
    await client.end({ timeout: 0 });
  }
}

/** An empty database, and a role that is no superuser and owns nothing but the schema `decilog`. */
export async function createDatabaseOn(clusterUrl) {
  const name = `test_${randomBytes(6).toString("hex")}`;
  const password = randomBytes(12).toString("hex");
  await query(clusterUrl, `create role ${name} login password '${password}'`, `create database ${name}`);
  const superuserUrl = new URL(`/${name}`, clusterUrl).href;
  await query(superuserUrl, `create schema decilog authorization ${name}`);
  return {
    name,
    url: `postgres://${name}:${password}@${new URL(clusterUrl).host}/${name}`,
    superuserUrl,
    drop: () => query(clusterUrl, `drop database if exists ${name} with (force)`),
  };
}

/**
 * A private cluster on a free port. `url` is its superuser's. `settings` are Postgres's own, and `files` are written
 * into its data folder. `stop` and `crash` keep the data for `start`; `close` removes it.
 */
export async function startPostgres({ settings = {}, files = {} } = {}) {
  const folder = serverFolder();
  const options = { ...unprivileged(), cwd: folder };
  const flags = ["-D", folder, "-U", "postgres", "-E", "UTF8", "--locale=C", "--no-sync"];
  await promisify(execFile)(initdb, flags, options);
  const access = "host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n";
  for (const [name, contents] of Object.entries({ "pg_hba.conf": access, ...files })) {
    writeServerFile(join(folder, name), contents);
  }
  const port = await freePort();
  const url = `postgres://postgres@127.0.0.1:${port}/postgres`;
  const all = { port, listen_addresses: "127.0.0.1", unix_socket_directories: "", ...settings };
  const args = ["-D", folder, ...Object.entries(all).flatMap(([name, value]) => ["-c", `${name}=${value}`])];
  let server;
  const running = () => server.exitCode === null && server.signalCode === null;
  const quit = () => server.kill("SIGQUIT");

  async function start() {
    let log = "";
    server = spawn(join(dirname(initdb), "postgres"), args, { ...options, stdio: ["ignore", "ignore", "pipe"] });
    server.stderr.on("data", (text) => {
      log = (log + text).slice(-4000);
    });
    while (!(await query(url, "select 1").catch(() => false))) {
      if (!running()) throw new Error(`Postgres did not start:\n${log}`);
      await sleep(50);
    }
  }

  async function end(signal) {
    if (!running()) return;
    server.kill(signal);
    await once(server, "exit");
  }

  process.once("exit", quit);
  await start();
  return {
    url,
    port,
    get pid() {
      return server.pid;
    },
    start,
    stop: () => end("SIGINT"),
    /** Every process quits at once, with no checkpoint, so the next start recovers from the log. */
    crash: () => end("SIGQUIT"),
    createDatabase: () => createDatabaseOn(url),
    async close() {
      await end("SIGQUIT");
      process.off("exit", quit);
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
