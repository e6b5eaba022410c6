import { existsSync, readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { FORMATS } from "../../src/formats/index.js";
import { candidateRequest } from "../../src/shadow/translate/request.js";

const [SYSTEMONE, OPENAI] = ["systemone", "openai-decisions"];

function translate(request, from, to, options = {}) {
  const text = typeof request === "string" ? request : JSON.stringify(request);
  const positions = Object.keys(JSON.parse(text).questions ?? {}).map((_, position) => position);
  return candidateRequest(text, { from, to, model: "next", positions, keepsAllFields: false, ...options });
}
const bodyOf = (...args) => JSON.parse(translate(...args).body);

const IN_SYSTEMONE = {
  model: "next",
  state: "I was charged twice.",
  questions: {
    urgent: { type: "noul", instructions: "Is it urgent?" },
    team: { type: "choice", instructions: "Which team?", criteria: { billing: "Payments", other: null } },
    anger: { type: "score", instructions: "How angry?", criteria: ["Calm", "Cross", "Furious"] },
  },
};
const IN_OPENAI = {
  model: "next",
  input: "I was charged twice.",
  questions: [
    { type: "predicate", name: "urgent", instructions: "Is it urgent?" },
    {
      type: "choice",
      name: "team",
      instructions: "Which team?",
      choices: [{ value: "billing", description: "Payments" }, { value: "other" }],
    },
    {
      type: "score",
      name: "anger",
      instructions: "How angry?",
      levels: ["Calm", "Cross", "Furious"].map((description, index) => ({ label: String(index), description })),
    },
  ],
};

test("all three types go from each format to the other", () => {
  expect(bodyOf({ ...IN_SYSTEMONE, model: "now" }, SYSTEMONE, OPENAI)).toEqual(IN_OPENAI);
  expect(bodyOf({ ...IN_OPENAI, model: "now" }, OPENAI, SYSTEMONE)).toEqual(IN_SYSTEMONE);
});

test("Gemini gets and gives what is all text, with its own names for a noul's sides", () => {
  const { team, anger } = IN_SYSTEMONE.questions;
  const late = (criteria) => ({ type: "noul", instructions: "Is it late?", criteria });
  const described = { ...team, criteria: { billing: "Payments", other: "The rest" } };
  const ours = { model: "next", state: "x", questions: { late: late({ true: "By a week" }), described, anger } };
  const theirs = {
    model: "next",
    input: "x",
    questions: { late: late({ true_description: "By a week" }), described, anger },
  };
  expect(bodyOf({ ...ours, questions: { ...ours.questions, team } }, SYSTEMONE, "gemini")).toEqual(theirs);
  expect(bodyOf(theirs, "gemini", SYSTEMONE)).toEqual(ours);
  expect(Object.keys(bodyOf(IN_OPENAI, OPENAI, "gemini").questions)).toEqual(["urgent", "anger"]);
  expect(translate({ ...ours, state: { a: 1 } }, SYSTEMONE, "gemini")).toBeUndefined();
  expect(translate({ ...theirs, input: [{ type: "image", data: "aGk=" }] }, "gemini", SYSTEMONE)).toBeUndefined();
});

test("a state keeps its long integers and its order, and options keep theirs", () => {
  const state = '{"z": 12345678901234567890, "2": 1.0, "1": "\\"},[\\\\"}';
  const request = `{"state": ${state}, "questions": {"q": {"type": "choice", "instructions": "?", "criteria": {"9": null, "1": null}}}}`;
  const there = translate(request, SYSTEMONE, OPENAI).body;
  expect(there).toContain(`"data":${state}`);
  expect(JSON.parse(there).questions[0].choices).toEqual([{ value: "9" }, { value: "1" }]);
  const back = translate(there, OPENAI, SYSTEMONE).body;
  expect(back).toContain(`"state":${state}`);
  expect(back).toContain('"criteria":{"9":null,"1":null}');
});

test("only the app's own upstream gets the request's other fields", () => {
  const request = { ...IN_OPENAI, safety_identifier: "user-7" };
  expect(bodyOf(request, OPENAI, OPENAI)).toEqual(IN_OPENAI);
  expect(bodyOf(request, OPENAI, OPENAI, { keepsAllFields: true })).toEqual(request);
});

test("only the wanted questions are asked", () => {
  const { body, asked } = translate(IN_SYSTEMONE, SYSTEMONE, SYSTEMONE, { positions: [2, 0].sort() });
  expect([Object.keys(JSON.parse(body).questions), asked]).toEqual([
    ["urgent", "anger"],
    [0, 2],
  ]);
});

test("questions with no name, or one name, get names of their own", () => {
  const question = { type: "predicate", instructions: "Is it?" };
  for (const questions of [[question, question], [question, question].map((one) => ({ ...one, name: "same" }))]) {
    expect(Object.keys(bodyOf({ input: "x", questions }, OPENAI, SYSTEMONE).questions)).toHaveLength(2);
  }
});

describe("what cannot be said exactly is left out", () => {
  test.each([
    ["a noul that says what yes means", { type: "noul", instructions: "?", criteria: { true: "It is" } }],
    ["an option described by an object", { type: "choice", instructions: "?", criteria: { a: { b: 1 }, c: null } }],
    ["a single option", { type: "choice", instructions: "?", criteria: ["a"] }],
    ["eleven levels", { type: "score", instructions: "?", criteria: Array(11).fill("level") }],
    ["no instructions", { type: "noul" }],
    ["an unknown field", { type: "noul", instructions: "?", examples: ["x"] }],
    ["a box", { type: "box", instructions: "?" }],
  ])("to OpenAI: %s", (_, question) => {
    const questions = { first: question, urgent: IN_SYSTEMONE.questions.urgent };
    expect(translate({ state: "x", questions }, SYSTEMONE, OPENAI).asked).toEqual([1]);
    expect(translate({ state: "x", questions: { first: question } }, SYSTEMONE, OPENAI)).toBeUndefined();
  });

  test.each([
    ["options that are not text", { type: "choice", instructions: "?", choices: [{ value: true }, { value: false }] }],
    ["one option twice", { type: "choice", instructions: "?", choices: [{ value: "a" }, { value: "a" }] }],
    [
      "instructions in parts",
      { type: "predicate", instructions: ["a", "b"].map((text) => ({ type: "input_text", text })) },
    ],
  ])("to systemone: %s", (_, question) => {
    expect(translate({ input: "x", questions: [question, IN_OPENAI.questions[0]] }, OPENAI, SYSTEMONE).asked).toEqual([
      1,
    ]);
  });

  test.each([
    ["an image", SYSTEMONE, { ...IN_SYSTEMONE, images: ["aGk="] }],
    ["a state that is a number", SYSTEMONE, { ...IN_SYSTEMONE, state: 7 }],
    ["a preset", SYSTEMONE, { state: "x" }],
    ["a conversation", OPENAI, { ...IN_OPENAI, input: ["user", "assistant"].map((role) => ({ role, content: "x" })) }],
    [
      "an image part",
      OPENAI,
      { ...IN_OPENAI, input: [{ role: "user", content: [{ type: "input_image", image_url: "u" }] }] },
    ],
  ])("the whole call: %s", (_, from, request) => {
    expect(translate(request, from, from === OPENAI ? SYSTEMONE : OPENAI)).toBeUndefined();
  });
});

// Other people's recordings are not ours to ship. They are used where they lie beside the checkout.
const RECORDINGS = new URL("../../../shared/exchanges/", import.meta.url);

test("the vendors' recorded requests come back from the other format as they were", ({ skip }) => {
  skip(!existsSync(RECORDINGS), "no recordings lie in ../shared/exchanges");
  const read = (format, text) => FORMATS[format].readRequest(JSON.parse(text), Object.keys);
  const translated = { [SYSTEMONE]: new Set(), [OPENAI]: new Set() };
  for (const name of readdirSync(RECORDINGS).filter((file) => file.startsWith("real-"))) {
    const { format, request } = JSON.parse(readFileSync(new URL(name, RECORDINGS), "utf8"));
    const other = format === OPENAI ? SYSTEMONE : OPENAI;
    const there = translate(request, format, other);
    if (!there) continue;
    const [original, back] = [read(format, request), read(format, translate(there.body, other, format).body)];
    expect(back.state, name).toEqual(original.state);
    for (const [at, position] of there.asked.entries()) {
      const { definition } = original.questions[position];
      const inAnyOrder = ({ options, ...rest }) => ({ ...rest, options: new Set(options) });
      expect(inAnyOrder(back.questions[at].definition), name).toEqual(inAnyOrder(definition));
      translated[format].add(definition.type);
    }
  }
  // The one recorded systemone score has an object for a level, which OpenAI's format cannot say.
  expect(translated).toEqual({
    [SYSTEMONE]: new Set(["noul", "choice"]),
    [OPENAI]: new Set(["noul", "choice", "score"]),
  });
});
