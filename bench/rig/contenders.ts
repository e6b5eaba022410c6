// What is timed. Each has a port, a process, and a way to address a shape to the upstream.
import { execFileSync } from "node:child_process";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hashKey } from "../../src/access/keys.js";
import { FORMAT_NAMES } from "../../src/formats/index.js";
import { freePort } from "../../test/support/cluster.js";
import { startDecilog, tempFolder } from "../../test/support/decilog.js";
import { findProgram } from "../../test/support/programs.js";
import { requestMaker } from "./load.js";
import { scriptArgs, startProgram } from "./processes.js";
import { prefixOf, SHAPES } from "./shapes.js";

const PORTKEY = "@portkey-ai/gateway@1.15.2";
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

/** Portkey knows no decision route, so it gets a chat call of the same size. It is installed outside the project. */
export async function startPortkey(upstream) {
  const folder = join(tmpdir(), "decilog-bench-portkey");
  const script = join(folder, "node_modules/@portkey-ai/gateway/build/start-server.js");
  if (!existsSync(script))
    execFileSync("npm", ["install", "--prefix", folder, "--ignore-scripts", PORTKEY], { stdio: "ignore" });
  const port = await freePort();
  const env = { ...process.env, NODE_ENV: "production" };
  const program = await startProgram(process.execPath, [script, `--port=${port}`, "--headless"], port, { env });
  const { chat } = SHAPES;
  const headers = {
    Authorization: "Bearer sk-0123456789abcdef",
    "x-portkey-provider": "openai",
    "x-portkey-custom-host": `${upstream.url}${prefixOf(chat)}/v1`,
  };
  return { ...program, name: "Portkey", requests: () => requestMaker({ path: chat.path, headers, body: chat.body() }) };
}

export function decilogConfig(upstream) {
  const prices = { "jev-1.14.0": { input: 0.042 }, "gpt-6-luna": { input: 0.1 }, big: { input: 2, output: 8 } };
  const upstreams = Object.fromEntries(FORMAT_NAMES.map((format) => [format, { url: upstream.url, format, prices }]));
  return { log_level: "warn", upstreams, projects: { default: { proxy_max_body_mb: 32 } } };
}

/** On a new database of `cluster`, or else on the embedded one. */
export async function startRecording(upstream, cluster, { keyed = false } = {}) {
  const database = await cluster?.createDatabase();
  const keys = keyed ? [{ name: "bench", scopes: ["proxy", "metrics"], sha256: hashKey(KEY) }] : [];
  const nodeArgs = process.env.BENCH_NODE_ARGS?.split(" ");
  const proxy = await startDecilog({
    config: { ...decilogConfig(upstream), keys },
    databaseUrl: database?.url,
    nodeArgs,
  });
  const metric = (name) => proxy.metric(name, {}, KEY);
  while (!(await metric("database_up"))) await sleep(100);
  return {
    name: cluster ? "decilog, Postgres" : "decilog, embedded",
    port: Number(new URL(proxy.url).port),
    pid: proxy.pid,
    databasePid: cluster?.pid,
    proxy,
    database,
    metric,
    expectedRows: 0,
    requests: (shape) => requestsOf(shape, `/${shape.upstream}`, keyed ? { "X-Trimset-Key": KEY } : {}),
    async drained() {
      while ((await metric("spool_bytes")) > 0) await sleep(300);
    },
    /** A row is a decision, or a chat call's request. */
    async storedRows() {
      const count = "(select count(*) from decisions) + (select count(*) from requests where format = 'chat')";
      return Number((await proxy.sql(`select ${count} as count`))[0].count);
    },
    async stop() {
      const { stderr } = await proxy.stop();
      process.stderr.write(stderr);
      await database?.drop();
    },
  };
}
