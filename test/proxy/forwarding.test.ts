import { once } from "node:events";
import { request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import zlib from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ANSWER, ASK, answering, bodyOf, call, nouls, rawClient } from "../support/wire.js";
import { useProxy } from "./harness.js";

const rig = useProxy((url) => ({
  upstreams: { up: { url, format: "systemone" }, based: { url: `${url}/base/`, format: "systemone" } },
  projects: { default: { upstream: "up", proxy_max_body_mb: 256 } },
}));
const exactly = (bytes) => (request, response) => {
  request.resume().socket.write(bytes, "latin1");
  // Frees the connection for its next request without another byte.
  Object.assign(response.writeHead(204), { _headerSent: true }).end();
};
const lastSeen = () => rig.upstream.seen.at(-1);

describe("paths", () => {
  test.each([
    ["/up/v1/systemone", "/v1/systemone"],
    ["/v1/systemone", "/v1/systemone"],
    ["/p/anything/up/v1/x", "/v1/x"],
    ["/up", "/"],
    ["/up?a=1", "/?a=1"],
    ["/upper/x", "/upper/x"],
    ["/up//a/./b/../%7e%2F|?q=a+b&q=%zz&", "//a/./b/../%7e%2F|?q=a+b&q=%zz&"],
    ["/based", "/base"],
    ["/based/a/../b?x=../..", "/base/a/../b?x=../.."],
    ["/healthz", "/healthz"],
  ])("%s goes to %s", async (path, expected) => {
    expect((await call(rig.url, path)).status).toBe(200);
    expect(lastSeen().url).toBe(expected);
  });

  test.each(["GET", "PUT", "PATCH", "DELETE", "OPTIONS", "PROPFIND"])(
    "%s is forwarded, with no ids",
    async (method) => {
      const reply = await call(rig.url, "/x", { method });
      expect([lastSeen().method, reply.text, reply.ids]).toEqual([method, ANSWER, undefined]);
    },
  );
});

describe("headers", () => {
  test("a request's keep their order, case, repeats and bytes; hop-by-hop and decilog's own go", async () => {
    const sent =
      "x-B: 1\r\nConnection: keep-alive, X-Hop\r\nX-Hop: gone\r\nAUTHORIZATION: Bearer k\r\nTE: trailers\r\nX-b: 2\r\n" +
      "Keep-Alive: 5\r\nProxy-Authorization: p\r\nUpgrade: h2c\r\nTrailer: x\r\nX-Trimset-Tags: a=b\r\nX-Name: caf\xc3\xa9\r\nX-Empty: \r\n";
    await rawClient(rig.url).post("/x", ASK, sent).until(ANSWER);
    expect(lastSeen().rawHeaders).toEqual([
      ...["host", new URL(rig.upstream.url).host, "connection", "keep-alive"],
      ...["x-B", "1", "AUTHORIZATION", "Bearer k", "X-b", "2", "X-Name", "caf\xc3\xa9", "X-Empty", ""],
      ...["content-length", String(ASK.length)],
    ]);
  });

  test("a reply's keep theirs, repeated Set-Cookie among them, and no Date is invented", async () => {
    const kept = 'set-cookie: a=1\r\nX-odd: \xe9\r\nSet-Cookie: b=2\r\nContent-Disposition: a; filename="\xc3\xa9"\r\n';
    const hops = "Connection: X-Hop\r\nX-Hop: 1\r\nProxy-Authenticate: x\r\n";
    const path = rig.on(exactly(`HTTP/1.1 299 Tr\xc3\xa8s bien\r\ncontent-length: 2\r\n${kept}${hops}\r\nok`));
    const received = await rawClient(rig.url).post(path, "{}").until("\r\n\r\nok");
    expect(received.replace(/X-Trimset-Request-Id: .*\r\n/, "")).toBe(
      `HTTP/1.1 299 Tr\xc3\xa8s bien\r\n${kept}Content-Length: 2\r\nConnection: keep-alive\r\nKeep-Alive: timeout=620\r\n\r\nok`,
    );
  });

  test("a stream's arrive before its first byte, unchanged", async () => {
    const path = rig.on(exactly("HTTP/1.1 200 OK\r\nX-odd: \xe9\r\nTransfer-Encoding: chunked\r\n\r\n"));
    const client = rawClient(rig.url).post(path, "{}");
    expect(await client.until("\r\n\r\n")).toContain("X-odd: \xe9\r\n");
    client.socket.destroy();
  });

  test("any byte in a reply's head is passed on or gives 502, and never ends the proxy", async () => {
    const statuses = new Set();
    for (let byte = 0; byte < 256; byte++) {
      const odd = `a${String.fromCharCode(byte)}b`;
      for (const head of [`200 ${odd}`, `200 OK\r\n${odd}: 1`, `200 OK\r\nX: ${odd}`]) {
        const bytes = `HTTP/1.1 ${head}\r\nConnection: close\r\nContent-Length: ${ANSWER.length}\r\n\r\n${ANSWER}`;
        const path = rig.on((request) => request.resume().socket.end(bytes, "latin1"));
        statuses.add((await call(rig.url, `/based${path}`)).status);
      }
    }
    expect(statuses).toEqual(new Set([200, 502]));
  });

  test("the ids of another decilog upstream give way to this one's", async () => {
    const reply = await call(rig.url, rig.on(answering(ANSWER, { "x-trimset-decision-id": "theirs" })));
    expect(reply.ids).toEqual([expect.stringMatching(/0001$/)]);
  });
});

describe("framing", () => {
  test("Expect: 100-continue is answered here and not forwarded", async () => {
    const client = rawClient(rig.url);
    client.send(`POST /x HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: ${ASK.length}\r\n\r\n`);
    await client.until("HTTP/1.1 100 Continue");
    expect(await client.send(ASK).until(ANSWER)).toContain("X-Trimset-Decision-Id");
    expect(lastSeen().headers.expect).toBeUndefined();
  });

  test.each([
    ["HEAD", "200 OK\r\nContent-Length: 42"],
    ["GET", "204 No Content"],
    ["GET", "304 Not Modified\r\nContent-Length: 42"],
  ])("%s answered %j has no body, and the connection lives on", async (method, head) => {
    const client = rawClient(rig.url);
    client.send(`${method} ${rig.on(exactly(`HTTP/1.1 ${head}\r\n\r\n`))} HTTP/1.1\r\nHost: localhost\r\n\r\n`);
    await client.until("\r\n\r\n");
    const received = await client.post("/x").until(ANSWER);
    expect(received.split("HTTP/1.1 ")[1]).toBe(`${head}\r\nConnection: keep-alive\r\nKeep-Alive: timeout=620\r\n\r\n`);
    expect(await rig.proxy.metric("upstream_errors_total", { upstream: "up", reason: "reset" })).toBe(0);
  });

  test("an upload with a length keeps it, however it trickles in", async () => {
    const client = rawClient(rig.url).send(
      `POST /x HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${ASK.length}\r\n\r\n`,
    );
    for (const piece of ASK.match(/.{1,40}/g)) await sleep(5, client.send(piece));
    expect(await client.until(ANSWER)).toContain("X-Trimset-Decision-Id");
    expect(lastSeen().headers["content-length"]).toBe(String(ASK.length));
    expect(lastSeen().body.toString()).toBe(ASK);
  });

  test("a chunked upload stays chunked, and is recorded", async () => {
    const reply = await call(rig.url, "/x", { headers: { "transfer-encoding": "chunked" } });
    expect(lastSeen().headers).toMatchObject({ "transfer-encoding": "chunked" });
    expect(rig.record(reply.ids[0]).decisions).toHaveLength(1);
  });

  test("a reply that ends with its connection is whole, and recorded", async () => {
    const reply = await call(
      rig.url,
      rig.on((request) => request.resume().socket.end(`HTTP/1.0 200 OK\r\n\r\n${ANSWER}`)),
    );
    expect(reply.text).toBe(ANSWER);
    expect(rig.record(reply.ids[0]).decisions).toHaveLength(1);
  });

  test("early hints are passed over", async () => {
    const path = rig.on(
      exactly("HTTP/1.1 103 Early Hints\r\nLink: x\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"),
    );
    expect((await call(rig.url, path)).text).toBe("ok");
  });

  test("pipelined calls are answered in order", async () => {
    const slow = rig.on((request, response) => sleep(100).then(() => answering("first")(request, response)));
    const received = await rawClient(rig.url)
      .post(slow)
      .post(rig.on(answering("second")))
      .until("second");
    expect(received).toMatch(/first.*second/s);
  });

  test("a redirect is handed on, not followed", async () => {
    const before = rig.upstream.seen.length;
    const reply = await call(rig.url, rig.on(answering("", { Location: `${rig.upstream.url}/other` }, 307)));
    expect([reply.status, reply.ids, rig.upstream.seen.length - before]).toEqual([307, undefined, 1]);
  });

  test.each([200, 401])("a %i before the upload ends reaches the client, with no ids of decisions", async (status) => {
    const path = rig.on((_, response) => response.writeHead(status).end("early"));
    const client = rawClient(rig.url).send(
      `POST ${path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 200001\r\n\r\n{`,
    );
    expect(await client.until("early")).not.toContain("X-Trimset-Decision-Id");
    await client.send(" ".repeat(200_000)).post("/x").until(ANSWER);
    await expect.poll(() => rig.proxy.metric("copy_bytes")).toBe(0);
  });
});

describe("bodies", () => {
  test.each([
    ["gzip", zlib.gzipSync],
    ["deflate", zlib.deflateSync],
    ["deflate", zlib.deflateRawSync],
    ["br", zlib.brotliCompressSync],
    ["gzip, br", (text) => zlib.brotliCompressSync(zlib.gzipSync(text))],
    // One raw block, in a frame that does not state its size.
    [
      "zstd",
      (text) => Buffer.concat([Buffer.from("28b52ffd0058", "hex"), blockHeader(text.length), Buffer.from(text)]),
    ],
  ])("%s passes both ways as it is, and is recorded", async (encoding, compress) => {
    const path = rig.on(answering(compress(ANSWER), { "Content-Encoding": encoding }));
    const reply = await call(rig.url, path, { body: compress(ASK), headers: { "Content-Encoding": encoding } });
    expect(lastSeen().body).toEqual(compress(ASK));
    expect(reply.bytes).toEqual(compress(ANSWER));
    expect(rig.record(reply.ids[0]).decisions[0][4]).toEqual([0.9]);
  });

  test("any bytes pass through unchanged", async () => {
    const bytes = fc.oneof(
      fc.uint8Array({ maxLength: 300 }),
      fc.uint8Array({ minLength: 70_000, maxLength: 90_000 }),
      fc.constantFrom(ASK, ANSWER, ASK.slice(0, -9)),
      fc.json(),
    );
    const labels = fc.record(
      {
        "content-encoding": fc.constantFrom("gzip", "br", "zstd", "deflate", "x"),
        "content-type": fc.constantFrom("application/json", "multipart/form-data", "multipart/form-data; boundary=a"),
      },
      { requiredKeys: [] },
    );
    const property = fc.asyncProperty(bytes, bytes, labels, labels, async (sent, answered, headers, replyHeaders) => {
      const reply = await call(rig.url, rig.on(answering(Buffer.from(answered), replyHeaders)), {
        body: sent,
        headers,
      });
      expect(lastSeen().body.equals(Buffer.from(sent))).toBe(true);
      expect(reply.bytes.equals(Buffer.from(answered))).toBe(true);
    });
    await fc.assert(property, { seed: 7, numRuns: 150 });
    expect(await rig.proxy.metric("requests_unrecorded_total", { reason: "internal" })).toBe(0);
    await expect.poll(() => rig.proxy.metric("copy_bytes")).toBe(0);
  });

  test.each([
    ["text/event-stream", (n) => `data: ${n}\n\n`],
    ["application/x-ndjson", (n) => `{"n":${n}}\n`],
  ])("%s arrives piece by piece", async (type, piece) => {
    let stream;
    const path = rig.on((_, response) => {
      stream = response.writeHead(200, { "Content-Type": type });
      stream.write(piece(0));
    });
    const client = rawClient(rig.url).post(path, '{"model":"m","stream":true}');
    // Each piece is sent only once the last has arrived, so any buffering would hang.
    for (const n of [0, 1, 2]) await client.until(piece(n)).then(() => stream.write(piece(n + 1)));
    stream.end();
    expect(await client.until("0\r\n\r\n")).toContain(piece(3));
  });

  test("a slow reader holds the upstream back", async () => {
    let download;
    const path = rig.on((_, response) => {
      download = pour(response);
    });
    const [reply] = await once(request(rig.url + path).end(), "response");
    await sleep(700);
    expect(download.written).toBeLessThan(FLOOD_BYTES / 4);
    expect(await countBytes(reply)).toBe(FLOOD_BYTES);
  });

  test("a slow upstream holds the upload back", async () => {
    const path = rig.on(async (request, response) => {
      await sleep(700);
      const writtenByThen = upload.written;
      response.end(JSON.stringify([writtenByThen, await countBytes(request)]));
    });
    const sending = request(rig.url + path, { method: "PUT" });
    const upload = pour(sending);
    const [reply] = await once(sending, "response");
    const [writtenByThen, read] = JSON.parse(await bodyOf(reply));
    expect(writtenByThen).toBeLessThan(FLOOD_BYTES / 4);
    expect(read).toBe(FLOOD_BYTES);
  });

  test("a client that is slow to send and never reads does not lengthen latency_ms", async () => {
    const padded = ANSWER.replace("{", `{"padding":"${"x".repeat(7 << 20)}",`);
    const client = rawClient(rig.url);
    client.socket.pause();
    const head = `Host: localhost\r\nX-Trimset-External-Ref: slow\r\nContent-Length: ${ASK.length}`;
    client.send(`POST ${rig.on(answering(padded))} HTTP/1.1\r\n${head}\r\n\r\n${ASK.slice(0, 9)}`);
    await sleep(500);
    const uploadedAt = performance.now();
    client.send(ASK.slice(9));
    await expect.poll(() => rig.byReference("slow")).toBeDefined();
    expect(rig.byReference("slow").latency_ms).toBeLessThan(performance.now() - uploadedAt);
    client.socket.resume();
    await client.until(ANSWER.slice(1));
  });
});

describe("ids", () => {
  const names = (count) => Array.from({ length: count }, (_, index) => `q${index}`);

  test("are a UUIDv7 of the call's arrival, numbered by position", async () => {
    const { ask, answer } = nouls(names(3));
    const before = Date.now();
    const { ids } = await call(rig.url, rig.on(answering(answer)), { body: ask });
    const { request_id } = rig.record(ids[0]);
    expect(request_id).toMatch(/^[\da-f]{8}-[\da-f]{4}-7[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{8}0000$/);
    expect(ids).toEqual(["0001", "0002", "0003"].map((tail) => request_id.slice(0, 32) + tail));
    const ms = Number.parseInt(request_id.replace("-", "").slice(0, 12), 16);
    expect(ms).toBeGreaterThanOrEqual(before);
    expect(ms).toBeLessThanOrEqual(Date.now());
  });

  test("400 fit a Node client's headers", async () => {
    const { ask, answer } = nouls(names(400));
    const reply = await fetch(rig.url + rig.on(answering(answer)), { method: "POST", body: ask });
    const ids = reply.headers.get("x-trimset-decision-id").split(",");
    expect([ids.length, ids[399].slice(-4), await reply.text()]).toEqual([400, "0190", answer]);
  });

  test("900 give way to the request's id, and all are recorded", async () => {
    const { ask, answer } = nouls(names(900));
    const reply = await fetch(rig.url + rig.on(answering(answer)), { method: "POST", body: ask });
    expect([reply.headers.has("x-trimset-decision-id"), await reply.text()]).toEqual([false, answer]);
    expect(rig.record(reply.headers.get("x-trimset-request-id")).decisions).toHaveLength(900);
  });

  test("an error reply has none, and is counted", async () => {
    const reply = await call(rig.url, rig.on(answering('{"detail":"slow down"}', { "Retry-After": "3" }, 429)));
    expect([reply.status, reply.headers["retry-after"], reply.ids]).toEqual([429, "3", undefined]);
    expect(await rig.proxy.metric("upstream_errors_total", { upstream: "up", reason: "status", code: 429 })).toBe(1);
  });

  test("the record is on disk before a reply ends, with a length or chunked", async () => {
    const chunked = rig.on((request, response) =>
      bodyOf(request).then(() => response.write(ANSWER, () => response.end())),
    );
    for (let round = 0; round < 40; round++) {
      const { ids } = await call(rig.url, round % 2 ? chunked : "/x");
      expect(rig.record(ids[0])).toBeDefined();
    }
  });
});

function blockHeader(size) {
  const header = Buffer.alloc(3);
  header.writeUIntLE((size << 3) | 1, 0, 3);
  return header;
}

const FLOOD_BYTES = 200 << 20;

/** Writes as fast as the other end takes it. */
function pour(stream) {
  const progress = { written: 0 };
  (async () => {
    for (const block = Buffer.alloc(1 << 20); progress.written < FLOOD_BYTES; progress.written += block.length) {
      if (!stream.write(block)) await once(stream, "drain");
    }
    stream.end();
  })();
  return progress;
}

async function countBytes(stream) {
  let count = 0;
  for await (const chunk of stream) count += chunk.length;
  return count;
}
