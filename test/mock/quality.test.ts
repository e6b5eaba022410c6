import { afterAll, beforeAll, expect, test } from "vitest";
import { truthOf } from "../../src/mock/quality.js";
import { startMock } from "../../src/mock/server.js";
import { candidateRequest } from "../../src/shadow/translate/request.js";
import { spawnCli } from "../support/decilog.js";

const COUNT = 4000;
const names = Array.from({ length: COUNT }, (_, index) => `q${index}`);
const state = { ticket: "The parcel is late." };

let mock;
beforeAll(async () => {
  mock = await startMock({
    models: { good: { accuracy: 0.95 }, cheap: { accuracy: 0.85 }, jumpy: { accuracy: 0.85, noise: 0.2 } },
  });
});
afterAll(() => mock.close());

async function post(url, path, body) {
  return (await fetch(url + path, { method: "POST", body: JSON.stringify(body) })).json();
}

async function decide(model, size, url = mock.url) {
  const criteria = Array.from({ length: size }, (_, index) => `o${index}`);
  const questions = Object.fromEntries(names.map((name) => [name, { type: "choice", criteria }]));
  const { answers } = await post(url, "/v1/systemone", { model, state, questions });
  return names.map((name) => {
    const { choice, confidence } = answers[name];
    return { choice, confidence, isRight: choice === `o${truthOf({ name, size }, state)}` };
  });
}
const mean = (values) => values.reduce((sum, value) => sum + Number(value), 0) / values.length;
const agreement = (a, b) => mean(a.map(({ choice }, index) => choice === b[index].choice));

test.each([
  ["good", 2, 0.95],
  ["cheap", 2, 0.85],
  ["cheap", 10, 0.85],
  ["jumpy", 3, 0.85],
])("%s is right as often as it was told among %i options, and knows when", async (model, size, accuracy) => {
  const answers = await decide(model, size);
  expect(Math.abs(mean(answers.map(({ isRight }) => isRight)) - accuracy)).toBeLessThan(0.02);
  for (const band of [
    answers.filter(({ confidence }) => confidence >= 0.9),
    answers.filter(({ confidence }) => confidence < 0.9),
  ]) {
    const gap = mean(band.map(({ isRight, confidence }) => isRight - confidence));
    expect(Math.abs(gap)).toBeLessThan(0.05);
  }
});

test("each of two models is sometimes the only one that is right", async () => {
  const [good, cheap] = [await decide("good", 2), await decide("cheap", 2)];
  const onlyRight = (a, b) => mean(a.map(({ isRight }, index) => isRight && !b[index].isRight));
  expect(onlyRight(cheap, good)).toBeGreaterThan(0.01);
  expect(onlyRight(good, cheap) - onlyRight(cheap, good)).toBeCloseTo(0.1, 1);
});

test("only a noisy model disagrees with itself", async () => {
  expect(agreement(await decide("cheap", 2), await decide("cheap", 2))).toBe(1);
  const same = agreement(await decide("jumpy", 2), await decide("jumpy", 2));
  expect(same).toBeGreaterThan(0.85);
  expect(same).toBeLessThan(0.97);
});

test("a model gives an item the same answer in both dialects", async () => {
  const some = names.slice(0, 50);
  const keyed = Object.fromEntries(some.map((name) => [name, { type: "noul" }]));
  const listed = some.map((name) => ({ type: "predicate", name }));
  const one = await post(mock.url, "/v1/systemone", { model: "cheap", state, questions: keyed });
  const other = await post(mock.url, "/v1/decisions", {
    model: "cheap",
    input: JSON.stringify(state),
    questions: listed,
  });
  expect(other.answers.map(({ probability }) => probability)).toEqual(some.map((name) => one.answers[name].noul));
});

test("a truth of one's own is the one that is answered", async ({ onTestFinished }) => {
  const own = await startMock({
    models: { exact: { accuracy: 1 } },
    truthOf: (_question, { ticket }) => Number(ticket !== ""),
  });
  onTestFinished(() => own.close());
  expect(new Set((await decide("exact", 3, own.url)).map(({ choice }) => choice))).toEqual(new Set(["o1"]));
});

test("a state has the same answer when a shadow has translated it for OpenAI", async () => {
  const questions = Object.fromEntries(
    names.slice(0, 20).map((name) => [name, { type: "noul", instructions: "Is it?" }]),
  );
  const request = { model: "good", state, questions };
  const translation = { from: "systemone", to: "openai-decisions", model: "good", positions: [...Array(20).keys()] };
  const translated = JSON.parse(candidateRequest(JSON.stringify(request), translation).body);
  const [there, here] = [
    await post(mock.url, "/v1/decisions", translated),
    await post(mock.url, "/v1/systemone", request),
  ];
  expect(there.answers.map(({ probability }) => probability)).toEqual(
    Object.values(here.answers).map(({ noul }) => noul),
  );
});

test("the command takes accuracies, and shows its bill", async ({ onTestFinished }) => {
  const { child, printed } = spawnCli(["mock", "--port", "0", "--accuracy", "good=0.95", "--accuracy", "cheap=0.85"]);
  onTestFinished(() => child.kill());
  await expect.poll(() => printed.stdout).toContain("decilog serve --upstream");
  const url = /http:\S+\d/.exec(printed.stdout)[0];
  expect(await decide("good", 2, url)).toEqual(await decide("good", 2));
  await post(url, "/v1/systemone", { state, questions: { a: { type: "guess" } } });
  expect(await (await fetch(`${url}/mock/bill`)).json()).toMatchObject({ calls: 1, failures: 1, decisions: COUNT });
});
