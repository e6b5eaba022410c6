import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, describe, expect, test } from "vitest";
import { until } from "../faults/traffic.js";
import { ANSWER, ASK, answering, bodyOf, call, rawClient } from "../support/wire.js";
import { useProxy } from "./harness.js";

const CLOSED = "http://127.0.0.1:1";
/** A timer of 30 s runs out at a signal, and never by itself. */
const HELD_CLOCK = `const real = setTimeout;
  const due = [];
  process.on("SIGUSR2", () => due.splice(0).map(([timer, run]) => timer._destroyed || run()));
  const held = (run, ms, ...rest) => {
    const timer = real(run, ms === 30000 ? 1e9 : ms, ...rest);
    if (ms === 30000) due.push([timer, run]);
    return timer;
  };
  globalThis.setTimeout = Object.assign(held, real);`;
const rig = useProxy(
  (url) => ({
    upstreams: {
      up: { url, format: "systemone" },
      idle: { url: url.replace("127.0.0.1", "localhost"), format: "systemone" },
      cut: { url, format: "systemone" },
      hasty: { url, format: "systemone", timeout_s: 3 },
      ...Object.fromEntries(
        ["systemone", "openai-decisions", "iryx", "reax", "chat"].map((format) => [format, { url: CLOSED, format }]),
      ),
      ollama: { url: CLOSED },
    },
  }),
  { nodeArgs: ["--import", `data:text/javascript,${encodeURIComponent(HELD_CLOCK)}`] },
);

// No failure leaves a call or a copy behind.
afterAll(() =>
  until(
    async () => (await rig.proxy.metric("calls_in_flight")) + (await rig.proxy.metric("copy_bytes")) === 0,
    "all to end",
  ),
);

/** An upstream handler that waits for the test. */
function held() {
  let resolve;
  const reached = new Promise((done) => {
    resolve = done;
  });
  const path = rig.on(async (request, response) => {
    const closed = once(response, "close");
    resolve({ response, closed, body: await bodyOf(request).catch(() => undefined) });
  });
  return { path, reached };
}

describe.concurrent("a failing upstream", () => {
  const message = expect.stringMatching(/unreachable.*ECONNREFUSED.*upstreams\.[\w-]+\.url/);
  const openai = { error: { message, type: "trimset_error", code: "upstream_unreachable", param: null } };
  test.each([
    ["systemone", { detail: message }],
    ["reax", { detail: message }],
    ["ollama", { detail: message, error: message }],
    ["openai-decisions", openai],
    ["chat", openai],
    ["iryx", { error: { type: "upstream_unreachable", message }, id: expect.stringMatching(/^req_[\da-f]{24}$/) }],
  ])("that is unreachable gives 502 in the shape of %s", async (upstream, body) => {
    const reply = await call(rig.url, `/${upstream}/x`);
    expect([reply.status, JSON.parse(reply.text)]).toEqual([502, body]);
    expect(await rig.proxy.metric("upstream_errors_total", { upstream, reason: "connect" })).toBe(1);
  });

  test("that closes an idle connection as a POST starts is not called twice", async () => {
    let calls = 0;
    const warm = rig.on(answering(ANSWER));
    const closing = rig.on((request) => {
      calls++;
      request.socket.destroy();
    });
    await call(rig.url, `/idle${warm}`);
    await sleep(50);
    const reply = await call(rig.url, `/idle${closing}`);
    const [first, second] = rig.upstream.seen.filter(({ url }) => url === warm || url === closing);
    expect(second.socket).toBe(first.socket);
    expect([reply.status, calls]).toEqual([502, 1]);
    expect(reply.text).toContain("closed the connection");
    expect((await call(rig.url, `/idle${warm}`)).status).toBe(200);
  });

  test.each([
    ["with a length", { "Content-Length": ANSWER.length }],
    ["chunked", {}],
  ])("that cuts a reply %s cuts the client, and is a call and a failure", async (reference, headers) => {
    const path = rig.on(async (request, response) => {
      await bodyOf(request);
      response.writeHead(200, headers).write(ANSWER.slice(0, -1), () => response.destroy());
    });
    await expect(call(rig.url, `/cut${path}`, { headers: { "x-trimset-external-ref": reference } })).rejects.toThrow(
      /aborted|hang up/,
    );
    expect(rig.byReference(reference)).toMatchObject({
      kind: "decision",
      unread: "cut_reply",
      failure_reason: "reset",
      delivered: false,
    });
    expect(await rig.proxy.metric("upstream_errors_total", { upstream: "cut", reason: "reset" })).toBeGreaterThan(0);
  });

  test.each([
    ["no HTTP", "nonsense", /not valid HTTP/],
    [
      "a length and chunks",
      "HTTP/1.1 200 OK\r\nContent-Length: 2\r\nTransfer-Encoding: chunked",
      /another framing header/,
    ],
    [
      "chunks and a length",
      "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nContent-Length: 2",
      /not valid HTTP.*Content-Length/,
    ],
    ["two lengths", "HTTP/1.1 200 OK\r\nContent-Length: 2\r\nContent-Length: 3", /another framing header/],
    ["huge headers", `HTTP/1.1 200 OK\r\nX: ${"x".repeat(70_000)}`, /over 64 KiB of headers/],
  ])("that sends %s gives 502, which says so", async (_, head, cause) => {
    const reply = await call(rig.url, `/up${rig.on((request) => request.socket.write(`${head}\r\n\r\n`))}`);
    expect([reply.status, JSON.parse(reply.text).detail]).toEqual([502, expect.stringMatching(cause)]);
  });

  test("that stays silent gives 504, naming the setting", async () => {
    const reply = await call(rig.url, `/hasty${held().path}`);
    expect([reply.status, JSON.parse(reply.text).detail]).toEqual([
      504,
      expect.stringContaining("upstreams.hasty.timeout_s"),
    ]);
  });

  test("that stalls mid-reply cuts the client", async () => {
    await expect(call(rig.url, `/hasty${rig.on((_, response) => response.write("{"))}`)).rejects.toThrow("aborted");
  });

  test("that trickles for longer than the timeout is waited for", async () => {
    const path = rig.on(async (_, response) => {
      for (const piece of ANSWER) await sleep(Math.ceil(4500 / ANSWER.length), response.write(piece));
      response.end();
    });
    const reply = await call(rig.url, `/hasty${path}`);
    expect(reply.text).toBe(ANSWER);
    expect(rig.record(reply.ids[0]).latency_ms).toBeGreaterThan(4000);
  });
});

describe.concurrent("a client", () => {
  test("that leaves a decision is still recorded, as undelivered", async ({ expect }) => {
    const { path, reached } = held();
    const client = rawClient(rig.url).post(`/up${path}`, ASK, "X-Trimset-External-Ref: left\r\n");
    const { response } = await reached;
    client.socket.end();
    // The proxy has closed its side too, and has since answered a scrape, so it knows.
    await client.closed;
    await rig.proxy.metrics();
    response.end(ANSWER);
    await expect.poll(() => rig.byReference("left")).toMatchObject({ delivered: false, input_tokens: 100 });
  });

  test("that leaves any other call has it cancelled at once", async ({ expect }) => {
    const { path, reached } = held();
    const client = rawClient(rig.url).post(`/up${path}`, '{"model":"m","prompt":"hello"}');
    const { response, closed } = await reached;
    client.socket.destroy();
    await closed;
    expect(response.writableEnded).toBe(false);
  });

  test("that leaves mid-upload never hands the upstream a whole request", async ({ expect }) => {
    const { path, reached } = held();
    const client = rawClient(rig.url);
    client.send(`POST /up${path} HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n1\r\n{\r\n`);
    await expect.poll(() => rig.upstream.seen.some(({ url }) => url === path)).toBe(true);
    client.socket.destroy();
    expect((await reached).body).toBeUndefined();
  });

  test("that stops reading for good is cut, and so is the upstream", async () => {
    const { path, reached } = held();
    const client = rawClient(rig.url).post(`/hasty${path}`, "{}");
    client.socket.pause();
    const { response, closed } = await reached;
    response.write(Buffer.alloc(64 << 20));
    await closed;
    client.socket.resume();
    await client.closed;
    expect(client.received.length).toBeLessThan(64 << 20);
  });
});

test("a client that leaves a decision is given up on after 30 s", async () => {
  const { path, reached } = held();
  const client = rawClient(rig.url).post(`/up${path}`, ASK, "X-Trimset-External-Ref: gone\r\n");
  const { response, closed } = await reached;
  client.socket.end();
  await client.closed;
  await rig.proxy.metrics();
  expect([response.destroyed, rig.byReference("gone")]).toEqual([false, undefined]);
  await expect
    .poll(() => process.kill(rig.proxy.pid, "SIGUSR2") && rig.byReference("gone"))
    .toMatchObject({ kind: "decision", unread: "abandoned" });
  await closed;
  expect(await rig.proxy.metric("requests_unrecorded_total", { reason: "abandoned" })).toBeGreaterThan(0);
});
