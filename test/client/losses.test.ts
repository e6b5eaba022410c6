import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { readOutcome } from "../../src/analysis/outcomes/read-outcome.js";
import { createClient } from "../../src/client/index.js";

const exchange = { request: { questions: { a: { type: "noul" } } }, response: {}, model: "acme/triage@abc" };

async function clientOfServerSaying(text) {
  const [received, drops] = [[], []];
  const server = createServer(async (incoming, response) => {
    received.push(await json(incoming));
    response.end(text);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  return { received, drops, client: createClient({ url, onDrop: (drop) => drops.push(drop) }) };
}

test("a label changed and changed back within a millisecond is three outcomes, in order", async () => {
  const { client, received } = await clientOfServerSaying("{}");
  vi.setSystemTime("2026-11-30T14:05:00Z");
  for (const label of [true, false, true]) client.outcome({ external_ref: "a", question: "fraud", label });
  vi.useRealTimers();
  await client.flush(Infinity);
  const outcomes = received[0].outcomes.map(readOutcome);
  expect(new Set(outcomes.map(({ outcome_id }) => outcome_id)).size).toBe(3);
  expect(outcomes.map(({ observed_at }) => observed_at.slice(17))).toEqual(["00.000Z", "00.000001Z", "00.000002Z"]);
});

test("a reference that is a number is sent as text", async () => {
  const { client, received } = await clientOfServerSaying("{}");
  client.logExchange({ ...exchange, external_ref: 1001 });
  client.outcome({ external_ref: 1001, question: "a", label: true });
  await client.flush(Infinity);
  expect(received.map((body) => (body.outcomes?.[0] ?? body).external_ref)).toEqual(["1001", "1001"]);
});

test("a 200 from something other than decilog is reported as a loss", async () => {
  const { client, drops } = await clientOfServerSaying("<html>Sign in</html>");
  client.logExchange(exchange);
  await client.flush(Infinity);
  expect(drops).toMatchObject([{ reason: "rejected", message: "HTTP 200: is the url decilog's admin port?" }]);
});
