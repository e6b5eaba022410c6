import { afterAll, beforeAll, expect, test } from "vitest";
import { actionIn, createClient } from "../../src/client/index.js";
import { startMock } from "../../src/mock/server.js";
import { NO_DATABASE, startDecilog } from "../support/decilog.js";
import { PATIENCE_MS } from "../support/patience.js";
import { call } from "../support/wire.js";

const ODD = "é, a=b & c+d";
const model = "jev-1.14.0";
const noul = { type: "noul", instructions: "Is it?" };
const request = { model, state: "s", questions: { sure: noul, unsure: noul, ungated: noul, [ODD]: noul } };
const probabilityOf = (name) => (name === "unsure" ? 0.6 : 0.99);
const EXPECTED = { sure: "auto", unsure: "review", ungated: "review", [ODD]: "audit", toString: "review" };
const actionsBy = async (actionOf) =>
  Object.fromEntries(await Promise.all(Object.keys(EXPECTED).map(async (name) => [name, await actionOf(name)])));

let mock, proxy;
beforeAll(async () => {
  mock = await startMock({ answer: ({ name }) => [probabilityOf(name)] });
  const gate = { model, threshold: 0.9 };
  const gates = { sure: gate, unsure: gate, [ODD]: { ...gate, audit: 1 } };
  const config = { upstreams: { typesafe: { url: mock.url } }, projects: { shop: { gates } } };
  proxy = await startDecilog({ config, databaseUrl: NO_DATABASE });
});
afterAll(async () => {
  await proxy?.stop();
  await mock.close();
});

test("the header is read from a response, its headers, Node's headers or its value", async () => {
  const body = JSON.stringify(request);
  const response = await fetch(`${proxy.url}/v1/systemone`, { method: "POST", body });
  const { headers } = await call(proxy.url, "/v1/systemone", { body });
  for (const reply of [
    response,
    response.headers,
    headers,
    { "X-Decilog-Action": headers["x-decilog-action"] },
    headers["x-decilog-action"],
  ]) {
    expect(await actionsBy((name) => actionIn(reply, name))).toEqual(EXPECTED);
  }
});

test.each([
  [undefined],
  [null],
  [""],
  [{}],
  [new Headers()],
  ["a=automatic"],
  ["a=auto, a=review"],
  ["ba=auto"],
  ["a"],
  ["%=auto"],
])("%j is review", (reply) => expect(actionIn(reply, "a")).toBe("review"));

const localModel = ({ questions }) =>
  Object.fromEntries(Object.keys(questions).map((name) => [name, { type: "noul", noul: probabilityOf(name) }]));

test("a call in the app's own process gets the same actions, by its result or by its ids", async () => {
  const client = createClient({ url: proxy.adminUrl });
  const result = client.instrument(localModel, { model })(request);
  const ids = client.logExchange({ request, response: result, model });
  for (const logged of [result, ids]) {
    expect(await actionsBy((name) => client.actionOf(logged, name, PATIENCE_MS))).toEqual(EXPECTED);
  }
  expect(await client.actionOf({}, "sure")).toBe("review");
});

test.each([
  ["is down", { url: "http://127.0.0.1:1" }, model, 20],
  ["refuses the exchange", {}, undefined, PATIENCE_MS],
  ["is never sent it", { maxQueueBytes: 1 }, model, PATIENCE_MS],
])("when decilog %s, the answer goes to a person", async (_, options, model, timeoutMs) => {
  const client = createClient({ url: proxy.adminUrl, onDrop() {}, ...options });
  const ids = client.logExchange({ request, response: localModel(request), model });
  expect(await client.actionOf(ids, "sure", timeoutMs)).toBe("review");
});
