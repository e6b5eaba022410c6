import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { Rule } from "../../src/gate/rule.js";
import { useProxy } from "../proxy/harness.js";
import { answering, bodyOf, call, rawClient } from "../support/wire.js";

const MODEL = "jev-1.14.0";
const GATES = {
  fraud: { model: MODEL, threshold: 0.97 },
  approve_only: { model: MODEL, threshold: { false: 0.9 }, audit: 1 },
  team: { model: MODEL, threshold: { billing: 0.8, "caf\u00e9": 0.6 } },
  level: { model: MODEL, threshold: { 2: 0.5 } },
  audited: { model: MODEL, threshold: 0.5, audit: 0.25 },
  reworded: { model: MODEL, threshold: 0.5, question_id: `q_${"0".repeat(32)}` },
  "item_*": { model: MODEL, threshold: 0.9 },
  item_2: { model: MODEL, threshold: 0.5 },
  "a b,c=é": { model: MODEL, threshold: 0.5 },
};
const settings = (url, gates = GATES) => ({
  max_reply_header_bytes: 4000,
  upstreams: { up: { url, format: "systemone" } },
  projects: { shop: { gates } },
});

// There is no database in this file: the gate needs none.
const rig = useProxy(settings);

const noul = (p) => [
  { type: "noul", instructions: "Is it?" },
  { type: "noul", noul: p },
];

function exchange(questions, model = MODEL) {
  const side = (index) => Object.fromEntries(Object.entries(questions).map(([name, both]) => [name, both[index]]));
  return {
    request: { model: "jev-latest", state: "x", questions: side(0) },
    response: { model, answers: side(1), usage: { input_tokens: 10 } },
  };
}

async function ask(questions, model?: string) {
  const { request, response } = exchange(questions, model);
  const reply = await call(rig.url, `/up${rig.on(answering(JSON.stringify(response)))}`, {
    body: JSON.stringify(request),
  });
  expect(reply.text).toBe(JSON.stringify(response));
  const id = reply.ids?.[0] ?? reply.headers["x-trimset-request-id"];
  return { ...reply, header: reply.headers["x-decilog-action"], record: rig.record(id) };
}

const pairsIn = (header) => Object.fromEntries(new URLSearchParams(header.replaceAll(",", "&")));

describe("the action", () => {
  test.each([
    [0.97, "auto"],
    [0.03, "auto"],
    [0.96, "review"],
    [0.04, "review"],
  ])("for a noul of %s under a threshold of 0.97 is %s", async (p, action) => {
    const { header, record } = await ask({ other: noul(1), fraud: noul(p) });
    expect(header).toBe(`fraud=${action}`);
    expect(record.actions).toEqual([[1, action]]);
  });

  test("goes by each answer's own threshold, and is review for an answer with none", async () => {
    const team = (probabilities) => [
      { type: "choice", instructions: "Which?", criteria: ["billing", "cafe\u0301", "other"] },
      { type: "choice", probabilities },
    ];
    const actionFor = async (billing, cafe, other) =>
      (await ask({ team: team({ billing, "cafe\u0301": cafe, other }) })).header;
    expect(await actionFor(0.8, 0.1, 0.1)).toBe("team=auto");
    expect(await actionFor(0.7, 0.2, 0.1)).toBe("team=review");
    expect(await actionFor(0.2, 0.7, 0.1)).toBe("team=auto");
    expect(await actionFor(0, 0, 1)).toBe("team=review");
    expect((await ask({ approve_only: noul(1) })).header).toBe("approve_only=review");
    const level = [
      { type: "score", instructions: "How?", criteria: ["low", "middle", "high"] },
      { type: "score", probabilities: { 0: 0.1, 1: 0.2, 2: 0.7 } },
    ];
    expect((await ask({ level })).header).toBe("level=auto");
  });

  test("is review after a silent upgrade, and for another wording", async () => {
    expect((await ask({ fraud: noul(1) }, "jev-1.15.0")).header).toBe("fraud=review");
    expect((await ask({ reworded: noul(1) })).header).toBe("reworded=review");
  });

  test.each([
    ["a refusal", { type: "refusal" }],
    ["an impossible probability", { type: "noul", noul: 7 }],
    ["a missing answer", undefined],
  ])("is review for %s, and its neighbour is untouched", async (_, answer) => {
    expect((await ask({ fraud: [noul(1)[0], answer], item_1: noul(1) })).header).toBe("fraud=review,item_1=auto");
  });

  test("is review where the reply cannot be read", async () => {
    const body = JSON.stringify(exchange({ fraud: noul(1) }).request);
    const reply = await call(rig.url, `/up${rig.on(answering("<html>"))}`, { body });
    expect([reply.text, reply.headers["x-decilog-action"]]).toEqual(["<html>", "fraud=review"]);
  });

  test("of a family's member comes from its own gate, else from the family's", async () => {
    const { header } = await ask({ item_1: noul(0.8), item_2: noul(0.8), item_30: noul(0.95), item_x: noul(1) });
    expect(header).toBe("item_1=review,item_2=auto,item_30=auto");
  });

  test("is review for a name that OpenAI's format lets stand twice", async () => {
    const question = { type: "predicate", name: "fraud", instructions: "Is it?" };
    const answers = [1, 0.5].map((probability) => ({ type: "predicate", name: "fraud", probability }));
    const body = JSON.stringify({ model: MODEL, input: "x", questions: [question, question] });
    const reply = await call(rig.url, `/up${rig.on(answering(JSON.stringify({ model: MODEL, answers })))}`, { body });
    expect(reply.headers["x-decilog-action"]).toBe("fraud=review");
    expect(rig.record(reply.ids[0]).actions.map(([, action]) => action)).toEqual(["review", "review"]);
  });

  test("is given for the questions of a preset, which only the reply names", async () => {
    const path = rig.on(answering(JSON.stringify(exchange({ fraud: noul(1) }).response)));
    const reply = await call(rig.url, `/up${path}`, { body: JSON.stringify({ model: "preset", state: "x" }) });
    expect(reply.headers["x-decilog-action"]).toBe("fraud=auto");
  });
});

test("the set share of automatic answers is audited", () => {
  const rule = new Rule("audited", GATES.audited);
  const actions = Array.from({ length: 4000 }, (_, turn) => {
    const request_id = `019cb6a0-0000-7000-8000-${turn.toString(16).padStart(8, "0")}0000`;
    return rule.actionFor({ request_id, model_served: MODEL }, {}, [0, "q_1", "audited", "noul", [0.9], 0, 0.9]);
  });
  expect(new Set(actions)).toEqual(new Set(["auto", "audit"]));
  expect(Math.abs(actions.filter((action) => action === "audit").length - 1000)).toBeLessThan(80);
});

test("only an automatic answer is audited, and it is counted and stored with its threshold", async () => {
  const count = () =>
    rig.proxy.metric("gate_actions_total", { project: "shop", question: "approve_only", action: "audit" });
  const before = (await count()) ?? 0;
  expect((await ask({ approve_only: noul(0.2) })).header).toBe("approve_only=review");
  const { header, record } = await ask({ approve_only: noul(0.05) });
  expect([header, record.audits]).toEqual(["approve_only=audit", [[0, 0.9, null, "approve_only"]]]);
  expect(await count()).toBe(before + 1);
});

async function post(body) {
  const headers = { "content-type": "application/json" };
  return (
    await fetch(`${rig.proxy.adminUrl}/v1/exchanges`, { method: "POST", headers, body: JSON.stringify(body) })
  ).json();
}

test("an exchange that is posted again is told the same", async () => {
  const sent = { ...exchange({ audited: noul(0.9) }), format: "systemone" };
  for (let turn = 0; turn < 20; turn++) {
    const first = await post(sent);
    expect((await post({ ...sent, request_id: first.request_id })).actions).toEqual(first.actions);
  }
});

test("a name is encoded as a tag is, and decoded again for a posted exchange", async () => {
  const questions = { "a b,c=é": noul(1) };
  expect((await ask(questions)).header).toBe("a%20b%2Cc%3D%C3%A9=auto");
  expect((await post({ ...exchange(questions), format: "systemone" })).actions).toEqual({ "a b,c=é": "auto" });
});

test("the headers keep within their limit, and what is stored is what the app was told", async () => {
  const names = Array.from({ length: 800 }, (_, index) => `item_${index + 3}`);
  const { headers, header, record } = await ask(
    Object.fromEntries(names.map((name, at) => [name, noul(at % 2 ? 1 : 0.5)])),
  );
  expect(Object.entries(headers).reduce((bytes, pair) => bytes + pair.join(": ").length + 2, 0)).toBeLessThan(4000);
  const told = pairsIn(header);
  expect(Object.keys(told).length).toBeGreaterThan(200);
  expect(record.actions.map(([, action]) => action)).toEqual(names.map((name) => told[name] ?? "review"));
});

test("a compressed reply passes byte for byte, and an upstream cannot set the header", async () => {
  const { request, response } = exchange({ fraud: noul(0.5) });
  const bytes = gzipSync(JSON.stringify(response));
  const path = rig.on(answering(bytes, { "Content-Encoding": "gzip", "X-Decilog-Action": "fraud=auto" }));
  const reply = await call(rig.url, `/up${path}`, { body: JSON.stringify(request) });
  expect([reply.bytes, reply.headers["x-decilog-action"]]).toEqual([bytes, "fraud=review"]);
});

test("a call with no gated question streams before its reply has ended", async () => {
  const { request, response } = exchange({ other: noul(1) });
  const text = JSON.stringify(response);
  let finish;
  const path = rig.on(async (upload, reply) => {
    await bodyOf(upload);
    reply.writeHead(200).write(text.slice(0, 20));
    finish = () => reply.end(text.slice(20));
  });
  const client = rawClient(rig.url).post(`/up${path}`, JSON.stringify(request));
  expect(await client.until(text.slice(0, 20))).not.toMatch(/x-decilog-action/i);
  finish();
  await client.until(text.slice(20));
  client.socket.destroy();
});

test("SIGHUP moves a threshold", async () => {
  const reloadWith = async (gates, action) => {
    rig.proxy.writeConfig(settings(rig.upstream.url, gates));
    process.kill(rig.proxy.pid, "SIGHUP");
    await expect.poll(async () => (await ask({ fraud: noul(0.7) })).header).toBe(action);
  };
  await reloadWith({ fraud: { model: MODEL, threshold: 0.6 } }, "fraud=auto");
  await reloadWith(GATES, "fraud=review");
});
