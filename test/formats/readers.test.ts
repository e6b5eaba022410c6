import { describe, expect, test } from "vitest";
import { costOf as costAt } from "../../src/pricing/cost.js";
import { buildRecord } from "../../src/record/call-record.js";
import { isRequestId, millisecondOf, mintRequestId } from "../../src/record/ids.js";
import { readReply, readRequest } from "./reading.js";

const noul = { type: "noul", instructions: "Is this refund request fraudulent?" };
const asking = (extra) => ({ model: "m", state: "s", questions: { q: noul }, ...extra });
const definitionOf = (question) => JSON.parse(question.identity.json);
const IMAGE = "data:image/png;base64,AAAA";

test("request ids of one millisecond rise, so the latest call has the highest", () => {
  const ids = Array.from({ length: 2000 }, () => mintRequestId(1_798_000_000_123));
  expect(ids).toEqual([...new Set(ids)].sort());
  expect(new Set(ids.map((id) => isRequestId(id) && millisecondOf(id)))).toEqual(new Set([1_798_000_000_123]));
});

describe("question ids", () => {
  test("match the published check value", () => {
    expect(readRequest(asking()).questions[0].identity.questionId).toBe("q_534a3508f2d81f8c35d11ba5cde4fcc3");
  });

  test("are the same in every format", () => {
    const { instructions } = noul;
    const ids = [
      readRequest({ input: "s", questions: [{ type: "predicate", instructions }] }, "openai-decisions"),
      readRequest({ context: "s", decisions: { q: { kind: "check", prompt: instructions } } }, "iryx"),
      readRequest({ request: asking() }, "reax"),
    ].map(({ questions }) => questions[0].identity.questionId);
    expect(new Set(ids)).toEqual(new Set(["q_534a3508f2d81f8c35d11ba5cde4fcc3"]));
  });

  test("hold no image, wherever it stands", () => {
    const reference = `<image:${"a".repeat(32)}>`;
    const question = { type: "choice", instructions: { see: [IMAGE] }, criteria: { [`is ${reference}`]: IMAGE } };
    expect(definitionOf(readRequest(asking({ questions: { q: question } })).questions[0])).toMatchObject({
      instructions: { see: ["<image>"] },
      options: [{ value: "is <image>", description: "<image>" }],
    });
  });

  test("a question nested too deep is rejected alone", () => {
    const deep = `${"[".repeat(20_000)}${"]".repeat(20_000)}`;
    const { questions } = readRequest(`{"questions":{"a":{"type":"noul","instructions":${deep}},"b":{"type":"noul"}}}`);
    expect(questions.map((question) => question.rejected)).toEqual(["unreadable", undefined]);
  });
});

describe("state hashes", () => {
  test("match the published check value, however the state is spelled", () => {
    const hash = "f4257bdbd8c5584fa33682e87a287739436d2831e7f9d95cea22230ed9586665";
    const state = '{ "reason": "Item never \\u0061rrived", "amount": 1.2950e2, "refund_id": "rf-1001" }';
    expect(readRequest(`\ufeff{"state":${state},"questions":{"q":{"type":"noul"}}}`).stateHash).toBe(hash);
  });

  test.each([
    ["no state", { state: undefined }],
    ["images", { images: ["AAAA"] }],
    ["assets", { assets: { a: "AAAA" } }],
    ["a data URL in the state", { state: { photos: [IMAGE] } }],
    ["a data URL in a question", { questions: { q: { type: "noul", instructions: IMAGE } } }],
    ["a state too deep", { state: JSON.parse(`${"[".repeat(300)}${"]".repeat(300)}`) }],
    ["a state too costly", { state: Array(600_000).fill(0) }],
  ])("are absent with %s, and the call is still read", (_, extra) => {
    expect(readRequest(asking(extra))).toMatchObject({ stateHash: undefined, questions: [{ name: "q" }] });
  });

  test("are present with empty images and assets", () => {
    expect(readRequest(asking({ images: [], assets: {} })).stateHash).toBe(readRequest(asking()).stateHash ?? "a hash");
  });
});

describe("multipart", () => {
  async function readForm(fill) {
    const form = new FormData();
    fill(form);
    const encoded = new Response(form);
    const contentType = encoded.headers.get("content-type");
    return readRequest(new Uint8Array(await encoded.arrayBuffer()), "systemone", { contentType });
  }
  const long = JSON.stringify(asking({ state: "é".repeat(1 << 20) }));

  test("the request part may be a field of over 1 MiB, or a file", async () => {
    expect(await readForm((form) => form.append("request", long))).toEqual(readRequest(long));
    expect(await readForm((form) => form.append("request", new Blob([long]), "request.json"))).toEqual(
      readRequest(long),
    );
  });

  test("another file part leaves the state unhashed", async () => {
    const summary = await readForm((form) => {
      form.append("photo", new Blob(["bytes"]), "a.png");
      form.append("request", long);
    });
    expect(summary).toMatchObject({ model: "m", stateHash: undefined });
  });

  test("JSON is read under any Content-Type", async () => {
    expect(await readRequest(long, "systemone", { contentType: "multipart/form-data" })).toEqual(readRequest(long));
  });

  test("an upload with no request part is no decision", async () => {
    expect(await readForm((form) => form.append("file", new Blob(["x"]), "a"))).toEqual({});
  });
});

describe("what a request is taken for, on a systemone upstream", () => {
  test.each([
    ["", {}],
    ["GGUF", {}],
    [{ model: "m", messages: [] }, { kind: "chat" }],
    [{ model: "m", keep_alive: -1 }, {}],
    ['{"model":', { unrecorded: "invalid_json" }],
    [
      { input: "s", questions: [{ type: "predicate" }] },
      { kind: "decision", format: "openai-decisions" },
    ],
    [
      { context: "s", decisions: { q: { kind: "check" } } },
      { kind: "decision", format: "iryx" },
    ],
    [
      { input: "s", questions: { q: noul } },
      { kind: "decision", format: "gemini" },
    ],
    [
      { input: asking(), questions: { q: noul } },
      { kind: "decision", format: "gemini" },
    ],
    [
      { state: "s", questions: { q: { type: "boolean" } } },
      { kind: "decision", format: "vercel" },
    ],
    [{ input: asking() }, { kind: "decision", format: "cloudflare" }],
    [{ request: asking() }, { kind: "decision", format: "reax" }],
    [
      { state: "s", questions: {} },
      { kind: "decision", format: "systemone" },
    ],
  ])("%j is %j", (body, expected) => {
    const { kind, format, unrecorded } = readRequest(body);
    expect({ kind, format, unrecorded }).toEqual(expected);
  });

  test("65,535 questions are read, and one more is too many", () => {
    const many = (count) => ({ questions: Array(count).fill({ type: "predicate", instructions: "?" }) });
    expect(readRequest(many(65_535), "openai-decisions").questions).toHaveLength(65_535);
    expect(readRequest(many(65_536), "openai-decisions").unread).toBe("too_many_questions");
  });
});

describe("answers", () => {
  const choosing = (probabilities) => {
    const criteria = probabilities.map((_, index) => `o${index}`);
    const answer = {
      type: "choice",
      probabilities: Object.fromEntries(criteria.map((key, index) => [key, probabilities[index]])),
    };
    return readReply({ questions: { q: { type: "choice", criteria } } }, { answers: { q: answer } });
  };

  test.each([
    [[0.5, 0.49], []],
    [[0.5, 0.48], ["bad_sum"]],
    [[0.5, 0.4], ["bad_sum"]],
    [[0.6900000000000001, 0.2, 0.1], []],
    [[...Array(5).fill(0.166), 0.167], []],
    [Array(6).fill(0.166), ["bad_sum"]],
    [[0.5001, 0.4989], []],
    [[0.5001, 0.4988], ["bad_sum"]],
    [[0.9, ...Array(99).fill(0)], []],
    [[0.89, ...Array(99).fill(0)], ["bad_sum"]],
    [[1.01, 0], ["bad_probability"]],
    [["0.5", 0.5], ["bad_probability"]],
    [[true, 0], ["bad_probability"]],
  ])("probabilities %j give the rejections %j", (probabilities, rejections) => {
    expect(choosing(probabilities).rejections).toEqual(rejections);
  });

  test("the likeliest is renormalised, and the first wins a tie", () => {
    expect(choosing([0.33, 0.33, 0.33]).decisions[0].slice(5)).toEqual([0, 0.333333333333]);
    expect(readReply(asking(), { answers: { q: { type: "noul", noul: 0.07 } } }).decisions[0].slice(5)).toEqual([
      1, 0.93,
    ]);
  });

  test("OpenAI's names must agree, and unnamed ones need equal counts", () => {
    const questions = [{ name: "a" }, { name: "b" }, {}].map((named) => ({
      type: "predicate",
      instructions: "?",
      ...named,
    }));
    const positions = (names) =>
      readReply(
        { questions },
        { answers: names.map((name) => ({ type: "predicate", name, probability: 1 })) },
        "openai-decisions",
      ).decisions.map(([position]) => position);
    expect(positions([null, "x", "c"])).toEqual([0, 2]);
    expect(positions([null, "b", null, null])).toEqual([1]);
  });

  test("a preset's questions are rebuilt from its answers, in their order", () => {
    const answers =
      '{"z":{"type":"noul","noul":1},"2":{"type":"choice","probabilities":{"b":1,"1":0}},' +
      '"s":{"type":"score","probabilities":{"1":1,"0":0},"legend":{"1":"high","0":"low"}}}';
    const { definitions, decisions } = readReply({ state: "s" }, `{"answers":${answers}}`);
    expect(definitions.map(({ json }) => JSON.parse(json))).toMatchObject([
      { instructions: { $name: "z" }, noul: { true: null, false: null } },
      { instructions: { $name: "2" }, options: [{ value: "b", description: null }, { value: "1" }] },
      { levels: [{ label: null, description: "low" }, { description: "high" }] },
    ]);
    expect(decisions.map((decision) => decision[4])).toEqual([[1], [1, 0], [0, 1]]);
    expect(readReply({ state: "s" }, { answers: {} }).free).toBe(true);
  });

  test("REAX v2 is served by the requested model at its manifest", () => {
    const reply = { schema: "reax.response.v2", manifest_sha256: "abc", answers: { q: { type: "noul", noul: 1 } } };
    expect(readReply(asking(), reply, "reax").model).toBe("m@abc");
  });
});

describe("records", () => {
  const recordOf = (request, reply) => {
    const facts = {
      requestId: "id",
      project: { name: "p", prices: new Map() },
      upstream: { name: "u" },
      delivered: true,
    };
    return buildRecord(facts, readRequest(request), readReply(request, { answers: {}, ...reply }));
  };

  test("one model name stands for the other, and the name as sent is kept", () => {
    expect(recordOf(asking(), {})).toMatchObject({ model_requested: "m", model_served: "m", model_alias: undefined });
    expect(recordOf(asking({ model: null }), { model: "s" })).toMatchObject({ model_requested: "s", model_alias: "" });
  });

  test("a name is stored as it was sent, while its wording is one question however it is composed", () => {
    const [composed, decomposed] = ["NFC", "NFD"].map((form) => {
      const name = "café".normalize(form);
      const request = { questions: { [name]: { type: "noul", instructions: name } } };
      return recordOf(request, { answers: { [name]: { noul: 1 } } }).decisions[0];
    });
    expect([composed[2], decomposed[2]]).toEqual(["caf\u00e9", "cafe\u0301"]);
    expect(composed[1]).toBe(decomposed[1]);
  });

  test("names are cut between characters", () => {
    const name = "📦".repeat(300);
    const record = recordOf({ model: name, questions: { [name]: noul } }, { answers: { [name]: { noul: 1 } } });
    expect([record.decisions[0][2], record.model_served]).toEqual(["📦".repeat(128), "📦".repeat(256)]);
  });

  test("nonsense in usage is unknown, and Ollama's cached tokens are read", () => {
    const usage = { input_tokens: -1, output_tokens: 1e30, decisions: "2", cost: -1 };
    const record = JSON.parse(JSON.stringify(recordOf(asking(), { usage, prompt_eval_cached_count: 7 })));
    expect(Object.keys(record).filter((key) => /tokens|cost|billed/.test(key))).toEqual(["cached_tokens"]);
  });
});

describe("cost", () => {
  const table = (price) => new Map([["m", price]]);
  const costOf = (call, project, upstream) => costAt(call, { prices: project }, { prices: upstream }, Date.now());
  const call = { model_served: "m", input_tokens: 1e6, cached_tokens: 5e5, output_tokens: 1e6 };

  test("comes from the project, then the report, then the upstream", () => {
    const reported = { ...call, reported_cost_usd: 0 };
    expect(costOf(reported, table({ input: 1 }), table({ input: 2 }))).toEqual({ usd: 1, source: "project" });
    expect(costOf(reported, undefined, table({ input: 2 }))).toEqual({ usd: 0, source: "reported" });
    expect(costOf(call, undefined, table({ input: 2, cached_input: 1, output: 3 }))).toEqual({
      usd: 4.5,
      source: "upstream",
    });
  });

  test("is multiplied only above the long-context threshold", () => {
    const above = (above_tokens) =>
      costOf(call, table({ input: 1, long_context: { above_tokens, multiplier: 2 } })).usd;
    expect([above(1e6), above(1e6 - 1)]).toEqual([1, 2]);
  });

  test("is unknown without the usage that the price needs", () => {
    expect(costOf({ model_served: "m" }, table({ input: 1 }))).toBeUndefined();
    expect(costOf(call, table({ per_decision: 1 }))).toBeUndefined();
  });
});

describe("chat", () => {
  const request = { model: "m", messages: [] };
  const events = (...list) => list.map((event) => `data: ${JSON.stringify(event)}\r\n\r\n`).join("");

  test("Anthropic's cache tokens join the input, and a later null erases nothing", () => {
    const usage = { input_tokens: 10, cache_read_input_tokens: 200, cache_creation_input_tokens: 30, output_tokens: 1 };
    const stream = events(
      { type: "message_start", message: { model: "served", usage } },
      { type: "message_delta", usage: { input_tokens: null, output_tokens: 55 } },
      { type: "message_stop", reef: { agent_record_id: "r1" } },
    );
    expect(readReply(request, stream, "chat")).toMatchObject({
      model: "served",
      receipt: "r1",
      usage: { input_tokens: 240, cached_tokens: 200, cache_write_tokens: 30, output_tokens: 55 },
    });
  });

  test("a count of tokens is free at any path", () => {
    expect(readReply(request, { input_tokens: 12 }, "chat").free).toBe(true);
  });
});
