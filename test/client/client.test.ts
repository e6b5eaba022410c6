import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { createClient } from "../../src/client/index.js";
import { PATIENCE_MS } from "../support/patience.js";

const request = () => ({ state: { note: "late" }, questions: { a: { type: "noul" }, b: { type: "noul" } } });
const answers = () => ({ a: { type: "noul", noul: 0.9 }, b: { type: "noul", noul: 0.1 } });
const model = "acme/triage@abc";
const NOBODY = "http://127.0.0.1:1";

/** A server that answers as `reply` says, so that every failure of the real one can be had on demand. */
async function scripted(reply = (_body) => [202, {}], finished = onTestFinished) {
  const received = [];
  const server = createServer(async (incoming, response) => {
    const body = await json(incoming);
    const [status, replyBody] = reply(body) ?? [];
    if (status < 300) received.push({ path: incoming.url, authorization: incoming.headers.authorization, ...body });
    if (status) response.writeHead(status).end(JSON.stringify(replyBody));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  finished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, received };
}

function clientOf(url, options = {}) {
  const drops = [];
  return { drops, client: createClient({ url, onDrop: (drop) => drops.push(drop), ...options }) };
}

test("a sync function's own result comes back, with its ids at once", async () => {
  const { url, received } = await scripted();
  const { client } = clientOf(`${url}/`, { key: "secret" });
  const given = Object.freeze(answers());
  const decide = client.instrument(() => given, { model, external_ref: (_request, order) => order, tags: { a: "b" } });
  expect(decide(request(), "order-7")).toBe(given);
  const { request_id, decision_ids } = client.idsOf(given);
  expect(decision_ids).toEqual([`${request_id.slice(0, 32)}0001`, `${request_id.slice(0, 32)}0002`]);
  expect(await client.flush(PATIENCE_MS)).toBe(true);
  expect(received).toMatchObject([
    {
      path: "/v1/exchanges",
      authorization: "Bearer secret",
      request_id,
      model,
      external_ref: "order-7",
      response: given,
    },
  ]);
});

test("an async method keeps its `this`, and its errors reach the caller unlogged", async () => {
  const { url, received } = await scripted();
  const { client } = clientOf(url);
  const failure = new Error("out of memory");
  const pipeline = {
    given: answers(),
    decide: client.instrument(
      async function (_request, fail) {
        if (fail) throw failure;
        return this.given;
      },
      { model },
    ),
  };
  await expect(pipeline.decide(request(), true)).rejects.toBe(failure);
  expect(await pipeline.decide(request())).toBe(pipeline.given);
  await client.flush(PATIENCE_MS);
  expect(received.map((body) => body.request_id)).toEqual([client.idsOf(pipeline.given).request_id]);
});

test("later changes to the request or the result do not reach the record, nor do image bytes", async () => {
  const { url, received } = await scripted();
  const { client } = clientOf(url);
  const decide = client.instrument(
    (asked) => {
      asked.state.note = "changed";
      return answers();
    },
    { model },
  );
  decide({ ...request(), images: [Buffer.from("PNG")] }).a.noul = 0;
  await client.flush(PATIENCE_MS);
  expect(received[0].request).toEqual({ ...request(), images: ["data:application/octet-stream;base64,"] });
  expect(received[0].response).toEqual(answers());
});

test("nothing throws into the app", async () => {
  const circular = request();
  circular.state.self = circular;
  const client = createClient({
    url: "not a url",
    onDrop() {
      throw new Error("a careless handler");
    },
  });
  expect(client.instrument(() => 7, { model })(circular)).toBe(7);
  expect(client.logExchange(undefined).decision_ids).toEqual([]);
  client.outcome(null);
  client.logExchange({ request: request(), response: answers(), model });
  expect(await client.flush(PATIENCE_MS)).toBe(true);
  expect(client.dropped).toBe(4);
});

test("what was queued during an outage arrives afterwards, outcomes in order", async () => {
  let failures = 20;
  const { url, received } = await scripted(() => (failures-- > 0 ? [503, {}] : [200, {}]));
  const { client, drops } = clientOf(url);
  const sent = Array.from({ length: 40 }, () => client.logExchange({ request: request(), response: answers(), model }));
  for (let label = 0; label < 450; label++) client.outcome({ decision_id: sent[0].decision_ids[0], label });
  expect(await client.flush(PATIENCE_MS)).toBe(true);
  expect(received.flatMap((body) => body.request_id ?? []).sort()).toEqual(sent.map((ids) => ids.request_id).sort());
  expect(received.flatMap((body) => body.outcomes ?? []).map(({ label }) => label)).toEqual([...Array(450).keys()]);
  expect(drops).toEqual([]);
});

test("a full queue drops the newest and says why", async () => {
  const { client, drops } = clientOf(NOBODY, { maxQueueBytes: 1000 });
  client.logExchange({ request: request(), response: answers(), model });
  // A pause of this process can use up one wait before the first try has failed.
  for (const _ of [1, 2, 3, 4, 5]) expect(await client.flush(100)).toBe(false);
  for (let count = 0; count < 9; count++) client.logExchange({ request: request(), response: answers(), model });
  expect(client.dropped).toBe(7);
  expect(drops[0]).toMatchObject({ reason: "queue_full", message: expect.stringContaining("ECONNREFUSED") });
});

test("what decilog turns down is reported with its message and not sent again", async () => {
  const { url } = await scripted((body) =>
    body.outcomes
      ? [207, { rejected: [{ index: 1, message: "no such option" }] }]
      : [400, { error: { message: "bad" } }],
  );
  const { client, drops } = clientOf(url);
  client.logExchange({ request: request(), response: answers() });
  await client.flush(PATIENCE_MS);
  for (const label of ["a", "b"]) client.outcome({ external_ref: "r", question: "q", label });
  await client.flush(PATIENCE_MS);
  expect(drops).toEqual([
    { kind: "exchange", reason: "rejected", count: 1, message: "HTTP 400: bad" },
    { kind: "outcome", reason: "rejected", count: 1, message: "no such option" },
  ]);
});

describe.concurrent("a script that never calls flush", () => {
  const run = (url, ending = "") =>
    promisify(execFile)(process.execPath, [
      "--input-type=module",
      "--eval",
      `import { createClient } from "decilog/client";
       const client = createClient({ url: "${url}" });
       for (let i = 0; i < 50; i++) client.logExchange(${JSON.stringify({ request: request(), response: answers(), model })});
       ${ending}`,
    ]);

  test("delivers everything before it ends", async (context) => {
    const { url, received } = await scripted(undefined, context.onTestFinished);
    expect((await run(url)).stderr).toBe("");
    expect(received).toHaveLength(50);
  });

  test("ends with the server down, and says what was lost", async () => {
    expect((await run(NOBODY)).stderr).toMatch(/^decilog: dropped 50 exchanges .*ECONNREFUSED.*\n$/);
  });

  test("ends with the server silent", async (context) => {
    const { url } = await scripted(() => undefined, context.onTestFinished);
    expect((await run(url)).stderr).toContain("dropped 50 exchanges");
  });

  test("says what process.exit() lost", async () => {
    expect((await run(NOBODY, "process.exit(0)")).stderr).toContain("dropped 50 exchanges");
  });
});

test("the client loads no package and none of the server", () => {
  const root = new URL("../../dist/", import.meta.url).href;
  const loaded = new Set([`${root}client/index.js`]);
  for (const file of loaded) {
    for (const [, name] of readFileSync(new URL(file), "utf8").matchAll(/from "(?!node:)(.+)"/g)) {
      expect(name).toMatch(/^\./);
      loaded.add(new URL(name, file).href);
    }
  }
  const outside = [...loaded].map((file) => file.slice(root.length)).filter((file) => !file.startsWith("client/"));
  const shared = outside.filter((file) => !file.startsWith("formats/"));
  expect(shared.sort()).toEqual(["errors.js", "record/hex.js", "record/ids.js"]);
});
