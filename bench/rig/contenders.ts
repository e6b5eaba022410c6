// What is timed. Each has a port, a process, and a way to address a shape to the upstream.
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hashKey } from "../../src/access/keys.js";
import { freePort, query } from "../../test/support/cluster.js";
import { startDecilog, tempFolder } from "../../test/support/decilog.js";
import { findProgram } from "../../test/support/programs.js";
import { requestMaker } from "./load.js";
import { portkeyScript, RELEASE, releaseBinary } from "./peers.js";
import { scriptArgs, startProgram } from "./processes.js";
import { chatAsLargeAs, prefixOf, SHAPES } from "./shapes.js";

const KEY = "bench-key";

function requestsOf(shape, prefix = "", headers = {}) {
  const all = { Authorization: "Bearer sk-0123456789abcdef", ...shape.headers, ...headers };
  return requestMaker({ path: prefix + prefixOf(shape) + shape.path, headers: all, body: shape.body() });
}

export async function startUpstream() {
  const port = await freePort();
  const program = await startProgram(process.execPath, [...scriptArgs("upstream.ts"), port], port);
  return { ...program, name: "direct", url: `http://127.0.0.1:${port}`, requests: requestsOf };
}

export async function startBare(upstream) {
  const port = await freePort();
  const program = await startProgram(process.execPath, [...scriptArgs("bare-forwarder.js"), port, upstream.url], port);
  return { ...program, name: "bare forwarder", requests: requestsOf };
}

export async function startNginx(upstream) {
  const nginx = findProgram("nginx");
  if (!nginx) return undefined;
  const port = await freePort();
  const folder = tempFolder();
  const temp = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    .map((kind) => `${kind}_temp_path ${kind};`)
    .join(" ");
  writeFileSync(
    join(folder, "nginx.conf"),
    `daemon off; master_process off; pid pid; error_log stderr; events { worker_connections 8192; }
     http { access_log off; keepalive_requests 100000000; ${temp}
       upstream up { server 127.0.0.1:${upstream.port}; keepalive 64; keepalive_requests 100000000; }
       server { listen 127.0.0.1:${port};
         location / { proxy_pass http://up; proxy_http_version 1.1; proxy_set_header Connection ""; } } }`,
  );
  const program = await startProgram(nginx, ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], port);
  const stop = () => program.stop().then(() => rmSync(folder, { recursive: true }));
  return { ...program, stop, name: "nginx", requests: requestsOf };
}

/** Portkey knows no decision route, so it gets a chat call of the same size as each shape. */
export async function startPortkey({ upstream, without }) {
  if (without.includes("Portkey")) return undefined;
  const port = await freePort();
  const env = { ...process.env, NODE_ENV: "production" };
  const args = [portkeyScript(), `--port=${port}`, "--headless"];
  const program = await startProgram(process.execPath, args, port, { env });
  const { chat } = SHAPES;
  const headers = {
    Authorization: "Bearer sk-0123456789abcdef",
    "x-portkey-provider": "openai",
    "x-portkey-custom-host": `${upstream.url}${prefixOf(chat)}/v1`,
  };
  const requests = (shape) => requestMaker({ path: chat.path, headers, body: chatAsLargeAs(shape) });
  return { ...program, name: "Portkey", requests };
}

export function decilogConfig(upstream, project = {}) {
  const prices = { "jev-1.14.0": { input: 0.042 }, "gpt-6-luna": { input: 0.1 }, big: { input: 2, output: 8 } };
  const formats = new Set(Object.values(SHAPES).map((shape) => shape.upstream));
  const upstreams = Object.fromEntries([...formats].map((format) => [format, { url: upstream.url, format, prices }]));
  upstreams.candidate = { url: upstream.url + prefixOf(SHAPES.three), format: "systemone", prices };
  return { log_level: "warn", upstreams, projects: { default: { proxy_max_body_mb: 32, ...project } } };
}

export function startRelease(rig, options = {}) {
  if (rig.without.includes(RELEASE)) return undefined;
  return startRecording(rig.upstream, rig.cluster, { ...options, name: RELEASE, binary: releaseBinary() });
}

/** On a new database of `cluster`, or else on the embedded one. `project` holds settings of the project. */
export async function startRecording(upstream, cluster, { keyed = false, project, name, binary, dataDir } = {}) {
  const database = await cluster?.createDatabase();
  const keys = keyed ? [{ name: "bench", scopes: ["proxy", "metrics"], sha256: hashKey(KEY) }] : [];
  const proxy = await startDecilog({
    config: { ...decilogConfig(upstream, project), keys },
    databaseUrl: database?.url,
    nodeArgs: process.env.BENCH_NODE_ARGS?.split(" "),
    binary,
    dataDir,
  });
  const metric = (name) => proxy.metric(name, {}, KEY);
  const count = async (rows) => {
    const statement = `select ${rows} as count`;
    return Number((await (database ? query(database.url, statement) : proxy.sql(statement)))[0].count);
  };
  while (!(await metric("database_up"))) await sleep(100);
  return {
    name: name ?? (cluster ? "decilog" : "decilog, embedded"),
    port: Number(new URL(proxy.url).port),
    pid: proxy.pid,
    databasePid: cluster?.pid,
    proxy,
    database,
    metric,
    count,
    expectedRows: 0,
    requests: (shape) => requestsOf(shape, `/${shape.upstream}`, keyed ? { "X-Trimset-Key": KEY } : {}),
    /** By the folder, since a scrape of the metrics would be counted as the calls' CPU. */
    async drained() {
      do await sleep(100);
      while (readdirSync(join(proxy.dataDir, "spool")).length > 0);
    },
    /** A row is a decision, or the request of a call that asks for none. */
    storedRows: () =>
      count(
        "(select count(*) from decilog.decisions) + (select count(*) from decilog.requests where question_count = 0)",
      ),
    async stop() {
      const { stderr } = await proxy.stop();
      process.stderr.write(stderr);
      await database?.drop();
    },
  };
}
