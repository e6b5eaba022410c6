import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { freePort, serverFolder, unprivileged, writeServerFile } from "../support/cluster.js";
import { findProgram } from "../support/programs.js";
import { until } from "./traffic.js";

const nginx = findProgram("nginx");
const pgbouncer = findProgram("pgbouncer");
export const hasFrontEnds = Boolean(nginx && pgbouncer);

async function startServer(program, args, filesFor) {
  const folder = serverFolder();
  const port = await freePort();
  for (const [name, contents] of Object.entries(filesFor(port))) writeServerFile(join(folder, name), contents);
  const child = spawn(program, args, { ...unprivileged(), cwd: folder, stdio: ["ignore", "ignore", "pipe"] });
  let log = "";
  child.stderr.on("data", (text) => {
    log += text;
  });
  const exited = once(child, "exit");
  await until(async () => {
    if (child.exitCode !== null) throw new Error(`${program} did not start: ${log}`);
    const socket = connect(port, "127.0.0.1");
    return once(socket, "connect").then(
      () => socket.destroy(),
      () => false,
    );
  }, program);
  return {
    port,
    async close() {
      child.kill("SIGTERM");
      await exited;
      rmSync(folder, { recursive: true });
    },
  };
}

/** Transaction mode, with few server connections handed out in turn, so that any session state would show. */
export async function startPgBouncer(databaseUrl) {
  const url = new URL(databaseUrl);
  const server = await startServer(pgbouncer, ["pgbouncer.ini"], (port) => ({
    "users.txt": `"${url.username}" "${url.password}"\n`,
    "pgbouncer.ini": [
      "[databases]",
      `${url.pathname.slice(1)} = host=${url.hostname} port=${url.port}`,
      "[pgbouncer]",
      `listen_port = ${port}`,
      "listen_addr = 127.0.0.1",
      "unix_socket_dir =",
      "auth_type = scram-sha-256",
      "auth_file = users.txt",
      "pool_mode = transaction",
      "default_pool_size = 3",
      "server_round_robin = 1",
      "",
    ].join("\n"),
  }));
  url.port = server.port;
  return { url: url.href, close: server.close };
}

/** With the settings that docs/deployment.md gives. */
export async function startNginx(replicaPorts) {
  const server = await startServer(nginx, ["-p", ".", "-c", "nginx.conf", "-e", "stderr"], (port) => ({
    "nginx.conf": `
      daemon off; pid nginx.pid; events {}
      http {
        access_log off;
        ${["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`).join(" ")}
        upstream decilog {
          ${replicaPorts.map((replica) => `server 127.0.0.1:${replica} fail_timeout=1s;`).join(" ")}
          keepalive 64;
        }
        server {
          listen 127.0.0.1:${port};
          location / {
            proxy_pass http://decilog;
            proxy_http_version 1.1;
            proxy_set_header Connection "";
            proxy_set_header Host $http_host;
            proxy_buffer_size 20k;
            proxy_buffers 8 20k;
            proxy_buffering off;
            proxy_request_buffering off;
            proxy_read_timeout 670s;
            client_max_body_size 0;
          }
        }
      }`,
  }));
  return { url: `http://127.0.0.1:${server.port}`, close: server.close };
}
