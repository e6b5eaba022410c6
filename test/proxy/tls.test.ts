import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { NO_DATABASE, startDecilog, tempFolder } from "../support/decilog.js";
import { findProgram } from "../support/programs.js";
import { ANSWER, answering, call, rawClient, recordOf, startScriptedUpstream } from "../support/wire.js";

const openssl = findProgram("openssl");

describe.skipIf(!openssl)("an https upstream", () => {
  let folder;
  let upstream;
  let tunnel;
  const tunnelled = [];

  beforeAll(async () => {
    folder = tempFolder();
    const args =
      "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=localhost -addext subjectAltName=DNS:localhost";
    execFileSync(openssl, args.split(" "), { cwd: folder, stdio: "pipe" });
    const [key, cert] = ["key", "cert"].map((name) => readFileSync(join(folder, name)));
    upstream = await startScriptedUpstream((options, handler) => createTlsServer({ ...options, key, cert }, handler));
    tunnel = createServer().on("connect", (request, socket) => {
      tunnelled.push([request.url, request.headers["proxy-authorization"]]);
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      socket
        .on("error", () => {})
        .pipe(connect(upstream.port, "127.0.0.1").on("error", () => {}))
        .pipe(socket);
    });
    await once(tunnel.listen(0, "127.0.0.1"), "listening");
  });

  afterAll(() => {
    upstream.close();
    tunnel.close();
    rmSync(folder, { recursive: true });
  });

  async function start(env) {
    const config = { upstreams: { typesafe: { url: `https://localhost:${upstream.port}` } } };
    const proxy = await startDecilog({ databaseUrl: NO_DATABASE, config, env });
    onTestFinished(() => proxy.stop());
    return proxy;
  }
  const trusting = () => ({ NODE_EXTRA_CA_CERTS: join(folder, "cert") });
  const viaTunnel = () => ({ HTTPS_PROXY: `http://me:secret@127.0.0.1:${tunnel.address().port}` });

  test("is called directly when NO_PROXY names it", async () => {
    const proxy = await start({ ...trusting(), ...viaTunnel(), NO_PROXY: "example.test, localhost" });
    const { ids } = await call(proxy.url, "/x");
    expect([recordOf(proxy.dataDir, ids[0]).decisions.length, tunnelled]).toEqual([1, []]);
  });

  test("with a certificate that is not trusted gets nothing", async () => {
    const before = upstream.seen.length;
    const { status, text } = await call((await start({})).url, "/x");
    expect([status, text, upstream.seen.length]).toEqual([502, expect.stringContaining("certificate"), before]);
  });

  test("is reached through HTTPS_PROXY, with headers exact both ways", async () => {
    const proxy = await start({ ...trusting(), ...viaTunnel() });
    const path = upstream.on(answering(ANSWER, { "sEt-cookie": ["a", "b"] }));
    const received = await rawClient(proxy.url).post(path, undefined, "X-A: 1\r\nx-B: 2\r\nX-A: 3\r\n").until(ANSWER);
    expect(tunnelled).toEqual([[`localhost:${upstream.port}`, `Basic ${btoa("me:secret")}`]]);
    expect(upstream.seen.at(-1).rawHeaders.join(" ")).toContain("X-A 1 x-B 2 X-A 3");
    expect(received).toMatch(/sEt-cookie: a\r\nsEt-cookie: b\r\n.*X-Trimset-Decision-Id/s);
  });
});
