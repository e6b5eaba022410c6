import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { readLines } from "../../src/spool/line.js";

export const ASK = JSON.stringify({
  model: "jev-latest",
  state: "The parcel is late.",
  questions: { urgent: { type: "noul", instructions: "Is it urgent?" } },
});
export const ANSWER = JSON.stringify({
  model: "jev-1.13.0",
  answers: { urgent: { type: "noul", noul: 0.9 } },
  usage: { input_tokens: 100, output_tokens: 10 },
});

/** A request and its reply, with a noul for each name. */
export function nouls(names, state = "The parcel is late.") {
  const each = (make) => Object.fromEntries(names.map((name) => [name, make(name)]));
  return {
    ask: JSON.stringify({ model: "m", state, questions: each((name) => ({ type: "noul", instructions: `${name}?` })) }),
    answer: JSON.stringify({ model: "m", answers: each(() => ({ type: "noul", noul: 0.5 })) }),
  };
}

export async function bodyOf(stream) {
  const chunks = [];
  for await (const chunk of stream) chunks.push(chunk);
  return Buffer.concat(chunks);
}

/**
 * An upstream that each test scripts. `on(handler)` gives a path of its own, so tests can run side by side.
 * A handler that writes to `request.socket` controls every byte.
 */
export async function startScriptedUpstream(makeServer = createServer) {
  const handlers = new Map();
  const seen = [];
  // After a pause of this process, Node's 5 s would close a connection that a call is already on.
  const server = makeServer({ maxHeaderSize: 1 << 20, keepAliveTimeout: 600_000 }, (request, response) => {
    seen.push(request);
    request.on("error", () => {});
    const handler = handlers.get(/case-\d+/.exec(request.url)?.[0]) ?? answering(ANSWER);
    Promise.resolve(handler(request, response)).catch(() => response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    server,
    port: server.address().port,
    url: `http://127.0.0.1:${server.address().port}`,
    /** Every request so far. */
    seen,
    on(handler) {
      const name = `case-${handlers.size}`;
      handlers.set(name, handler);
      return `/${name}`;
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** A handler that reads the upload into `request.body`, then answers. */
export function answering(body, headers = {}, status = 200) {
  return async (request, response) => {
    request.body = await bodyOf(request);
    response.writeHead(status, { ...headers, "Content-Length": Buffer.byteLength(body) }).end(body);
  };
}

/** One call with nothing decoded or normalised. */
export function call(base, path, { method = "POST", headers = {}, body = ASK, agent = false } = {}) {
  return new Promise((resolve, reject) => {
    const sending = request(base, { path, method, headers, agent }, (reply) => {
      const { statusCode: status, headers: replyHeaders } = reply;
      bodyOf(reply).then((bytes) => {
        const ids = replyHeaders["x-trimset-decision-id"]?.split(",");
        resolve({ status, headers: replyHeaders, bytes, text: bytes.toString(), ids });
      }, reject);
    });
    sending.on("error", reject).end(method === "POST" ? Buffer.from(body) : undefined);
  });
}

/** A client that writes exact bytes and keeps all that comes back, as Latin-1. */
export function rawClient(base) {
  const socket = connect(Number(new URL(base).port), "127.0.0.1");
  const client = {
    socket,
    received: "",
    closed: new Promise((resolve) => socket.on("close", resolve)),
    send(text) {
      socket.write(text, "latin1");
      return client;
    },
    post(path, body = ASK, headers = "") {
      return client.send(
        `POST ${path} HTTP/1.1\r\nHost: localhost\r\n${headers}Content-Length: ${body.length}\r\n\r\n${body}`,
      );
    },
    async until(text) {
      while (!client.received.includes(text)) {
        if (socket.closed) throw new Error(`closed before ${JSON.stringify(text)}: ${client.received.slice(0, 500)}`);
        await new Promise((resolve) => setTimeout(resolve, 2));
      }
      return client.received;
    },
  };
  socket
    .on("error", () => {})
    .on("data", (bytes) => {
      client.received += bytes.toString("latin1");
    });
  return client;
}

/** What is in a data folder's spool at this moment. */
export function spooled(dataDir) {
  const folder = join(dataDir, "spool");
  return readdirSync(folder)
    .flatMap((name) => readLines(readFileSync(join(folder, name))).records.texts())
    .map(readRecord);
}

/** A spooled record, with a wide one's decisions put together again. */
export function readRecord(json) {
  const { questions, ...record } = JSON.parse(json);
  if (!questions) return record;
  const answers = JSON.parse(record.decisions.replaceAll('"', "").replaceAll("{", "[").replaceAll("}", "]"));
  return { ...record, decisions: JSON.parse(questions).map((question, index) => [...question, ...answers[index]]) };
}

/** The spooled record behind a request id or a decision id. */
export function recordOf(dataDir, id) {
  return spooled(dataDir).find((record) => record.request_id.slice(0, 32) === id.slice(0, 32));
}
