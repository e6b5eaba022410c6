// An upstream that answers each shape from prepared replies, so that it takes little of the machine.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { seeded } from "../../test/sql/calls.js";
import { prefixOf, SHAPES } from "./shapes.js";

/** Each has probabilities of its own. */
const VARIANTS = 509;
const random = seeded(1);
const prepared = new Map(Object.values(SHAPES).map((shape) => [prefixOf(shape), { shape, replies: [] }]));
let calls = 0;

function answer({ shape, replies }, response) {
  const variant = calls++ % (shape.variants ?? VARIANTS);
  replies[variant] ??= (shape.encodeReply ?? Buffer.from)(JSON.stringify(shape.reply(random)));
  const body = replies[variant];
  const headers = { "Content-Type": "application/json", "X-Request-Id": `req_${randomUUID().slice(0, 23)}` };
  response.writeHead(200, { ...headers, ...shape.replyHeaders, "Content-Length": body.length }).end(body);
}

function stream({ events, gapMs }, response) {
  response.writeHead(200, { "Content-Type": "text/event-stream" });
  let sent = 0;
  const timer = setInterval(() => {
    response.write(`data: ${events[sent++]}\n\n`);
    if (sent < events.length) return;
    clearInterval(timer);
    response.end();
  }, gapMs);
}

createServer({ keepAliveTimeout: 120_000 }, (request, response) => {
  const entry = prepared.get(request.url.slice(0, request.url.indexOf("/", 1)));
  request.resume().on("end", () => {
    if (entry.shape.events) stream(entry.shape, response);
    else if (entry.shape.delayMs) setTimeout(answer, entry.shape.delayMs, entry, response);
    else answer(entry, response);
  });
}).listen({ port: Number(process.argv[2]), host: "127.0.0.1", backlog: 4096 });
