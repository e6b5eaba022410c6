import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startMock } from "../../src/mock/server.js";
import { startStack, withRef } from "../clients/support.js";
import { readRequest } from "../formats/reading.js";
import { NO_DATABASE, startDecilog } from "../support/decilog.js";
import { call } from "../support/wire.js";

const identityOf = (question, format) =>
  readRequest({ input: "s", questions: [question] }, format).questions[0].identity;
const asking = (instructions) => identityOf({ type: "predicate", instructions });

describe("images in a question", () => {
  const signed = (n) => `https://files.example/u/${n}.png?X-Amz-Credential=AKIA${n}&X-Amz-Signature=${n}`;
  test.each([
    ["OpenAI's part", (n) => [{ type: "input_image", image_url: `https://files.example/${n}` }]],
    [
      "a part in chat's shape",
      (n) => [{ type: "image_url", image_url: { url: `https://files.example/${n}`, detail: "low" } }],
    ],
    ["Gemini's inline part", (n) => [{ type: "image", data: `AAAA${n}`, mime_type: "image/png" }]],
    ["a part with a source", (n) => [{ type: "image", source: { type: "url", url: `https://files.example/${n}` } }]],
    ["a signed URL as a value", (n) => ({ photo: signed(n) })],
    ["a signed URL with no extension", (n) => ({ photo: signed(n).replace(".png", "") })],
    ["an image file with a token", (n) => ({ photo: `https://files.example/${n}.JPG?alt=media&token=${n}` })],
    ["a signed URL in a sentence", (n) => `Is the parcel in ${signed(n)}, damaged?`],
  ])("%s neither splits it nor is stored", (_, instructions) => {
    expect(asking(instructions(1))).toEqual(asking(instructions(2)));
    expect(asking(instructions(1)).json).toContain("<image>");
    expect(asking(instructions(1)).json).not.toMatch(/files\.example|AAAA/);
  });

  test("a URL is the same question as a data URL in its place", () => {
    const part = (image_url) => [{ type: "input_image", image_url }];
    expect(asking(part(signed(1)))).toEqual(asking(part("data:image/png;base64,AAAA")));
  });

  test("the words around it stay, as do other links, without their signatures", () => {
    const text = `See https://a.example/terms?v=2, https://b.example/c.pdf?sv=1&sig=abc and ${signed(1)}.`;
    expect(JSON.parse(asking(text).json).instructions).toBe(
      "See https://a.example/terms?v=2, https://b.example/c.pdf and <image>.",
    );
  });
});

test("Gemini's descriptions of yes and no are part of the question, as systemone's are", () => {
  const idOf = (body, criteria) =>
    readRequest({ ...body, questions: { q: { type: "noul", criteria } } }).questions[0].identity;
  expect(idOf({ input: "s" }, { true_description: "Late" })).toEqual(idOf({ state: "s" }, { true: "Late" }));
});

describe("wording: hash", () => {
  const WORDS = /Quux|Zoë|Zoe|Yusuf|Xylo|Wombat|Vexed|billing|annoyed/;
  const questions = {
    late: { type: "noul", instructions: "Is Quux late?", criteria: { true: "Wombat" } },
    owner: { type: "choice", instructions: { ask: "Who is Quux?" }, criteria: { Yusuf: "Xylo", "Zoe\u0308": null } },
    mood: { type: "score", instructions: "Quux?", criteria: ["calm", "Vexed"] },
  };
  const request = { model: "jev-latest", state: "s", questions };
  let mock, config;
  beforeAll(async () => {
    mock = await startMock({ answer: ({ name }) => (name === "owner" ? [0.2, 0.8] : undefined) });
    config = { upstreams: { typesafe: { url: mock.url } }, projects: { shop: { wording: "hash" } } };
  });
  afterAll(() => mock.close());

  async function send({ url, adminUrl }) {
    const post = (base, path, body, ref) => call(base, path, { body: JSON.stringify(body), headers: withRef(ref) });
    const { text } = await post(url, "/v1/systemone", request, "proxied");
    await post(url, "/v1/systemone", { ...request, state: "s".repeat(200_000) }, "large");
    await post(url, "/api/decide", { state: "left to a preset" }, "preset");
    await post(adminUrl, "/v1/exchanges", { format: "systemone", request, response: text }, "");
  }

  test("keeps every word out of the spool", async ({ onTestFinished }) => {
    const proxy = await startDecilog({ config, databaseUrl: NO_DATABASE });
    onTestFinished(() => proxy.stop());
    await send(proxy);
    const folder = join(proxy.dataDir, "spool");
    const spool = readdirSync(folder)
      .map((name) => readFileSync(join(folder, name), "utf8"))
      .join("");
    expect(spool.match(/"request_id"/g)).toHaveLength(4);
    expect(spool + proxy.output()).not.toMatch(WORDS);
  });

  test("keeps the ids, answers by position, and takes a label by the option's value", async ({ onTestFinished }) => {
    const stack = await startStack(config);
    onTestFinished(() => stack.close());
    await send(stack);
    await stack.rows(12, "select from decisions");
    const outcomes = [
      { external_ref: "proxied", question: "owner", label: "Zoë" },
      { external_ref: "large", question: "owner", label: "Yusuf" },
    ];
    await call(stack.adminUrl, "/v1/outcomes", { body: JSON.stringify({ outcomes }) });
    const { questionId } = readRequest(request).questions[1].identity;
    expect(
      await stack.rows(2, "select question_id, answer, correct from answers where outcome is not null order by ts"),
    ).toEqual([
      { question_id: questionId, answer: "1", correct: true },
      { question_id: questionId, answer: "1", correct: false },
    ]);
    const stored = await stack.sql("select q::text from questions q union all select o::text from outcomes o");
    expect(JSON.stringify(stored)).not.toMatch(WORDS);
  });
});
