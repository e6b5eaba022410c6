// The floor for a proxy on these libraries: node:http and undici's dispatch, streaming both ways, recording nothing.
import { createServer } from "node:http";
import { Pool } from "undici";

const [port, upstream] = process.argv.slice(2);
const pool = new Pool(upstream);
const HOP_BY_HOP = new Set(["host", "connection", "keep-alive", "transfer-encoding"]);

function endToEnd(raw) {
  const headers = [];
  for (let at = 0; at < raw.length; at += 2) {
    const name = raw[at].toString("latin1");
    if (!HOP_BY_HOP.has(name.toLowerCase())) headers.push(name, raw[at + 1].toString("latin1"));
  }
  return headers;
}

createServer({ keepAliveTimeout: 120_000 }, (request, response) => {
  pool.dispatch(
    { path: request.url, method: request.method, headers: endToEnd(request.rawHeaders), body: request },
    {
      onConnect() {},
      onHeaders(status, headers) {
        response.writeHead(status, endToEnd(headers));
      },
      onData(chunk) {
        response.write(chunk);
      },
      onComplete() {
        response.end();
      },
      onError() {
        response.destroy();
      },
    },
  );
}).listen({ port: Number(port), host: "127.0.0.1", backlog: 4096 });
