import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { resolveConfig } from "../../src/config/resolve.js";

const UPSTREAMS = `{ typesafe: {}, ollama: {}, anthropic: {},
  box: { preset: ollama, url: "http://gpu.example:11434", prices: { free: { input: 0 } } } }`;
const project = (settings) =>
  resolveConfig(parse(`upstreams: ${UPSTREAMS}\nprojects: { shop: { ${settings} } }`)).projects.get("shop");
const gate = (fields) => `gates: { fraud: { model: m, ${fields} } }`;
const shadow = (fields) => `shadows: [{ share: 0.1, ${fields} }]`;

test("the config is plain data, so that it can be sent to a thread", () => {
  const config = resolveConfig({});
  expect(structuredClone(config)).toEqual(config);
});

test("a gate's answers may be written as YAML writes them", () => {
  const { gates } = project(gate("threshold: { false: 0.97, 2: 0.9 }, max_error: 0.02, audit: 0.02"));
  expect(gates.get("fraud")).toEqual({ model: "m", threshold: { false: 0.97, 2: 0.9 }, max_error: 0.02, audit: 0.02 });
});

test.each([
  "upstream: ollama, model: laya",
  "upstream: box, model: free",
  "upstream: typesafe, model: jev-1.14.0, max_usd_per_day: 5",
])("a shadow with %s has a bound on its spending", (fields) => {
  expect(project(shadow(fields)).shadows).toHaveLength(1);
});

describe("a fault is named by its path", () => {
  test.each([
    [gate("threshold: 97"), /gates.fraud.threshold: expected a share from 0 to 1/],
    [gate("threshold: 97%"), /gates.fraud.threshold: expected a share from 0 to 1/],
    [gate("threshold: { true: 90 }"), /gates.fraud.threshold.*: expected a share from 0 to 1/],
    [gate("threshold: {}"), /gates.fraud.threshold: expected at least one answer/],
    [gate("audit: 0.1"), /gates.fraud.threshold: expected a share/],
    [gate("treshold: 0.9"), /gates.fraud.treshold: unknown setting; expected one of model, /],
    [gate("threshold: 0.9, audit: 2"), /gates.fraud.audit: expected a share/],
    [gate("threshold: 0.9, max_error: 0"), /gates.fraud.max_error: expected a share above 0 and below 1/],
    [gate("threshold: { true: 0.9 }, max_error: { ture: 0.1 }"), /max_error: names an answer that has no threshold/],
    [gate("threshold: 0.9, question_id: fraud"), /question_id: expected q_ and 32 hex digits/],
    ["gates: { fraud: { threshold: 0.9 } }", /gates.fraud.model: expected the served model/],
    ["gates: [fraud]", /gates: expected a mapping of question names/],
    ["link: https://desk.example/tickets", /link: expected an http.* with \{external_ref\}/],
    ["link: 'javascript:alert({external_ref})'", /link: expected an http/],
    ["link: 'https://{external_ref}/a'", /link: expected an http/],
    ["keep_tags: team", /keep_tags: expected a list of tag keys/],
    ["wording: hashed", /wording: expected one of text, hash/],
    [shadow("upstream: nope, model: m"), /shadows\[0\].upstream: expected one of typesafe, /],
    [shadow("upstream: anthropic, model: m"), /shadows\[0\].upstream: its format is chat/],
    [shadow("upstream: typesafe, model: jev-1.14.0"), /shadows\[0\].max_usd_per_day: required, unless/],
    [shadow("upstream: box, model: unpriced"), /shadows\[0\].max_usd_per_day: required, unless/],
    ["shadows: [{ upstream: ollama, model: m, share: 10 }]", /shadows\[0\].share: expected a share/],
    ["shadows: [&a { upstream: ollama, model: m, share: 1 }, *a]", /shadows\[1\].model: an earlier shadow/],
  ])("%s", (settings, message) => {
    expect(() => project(settings)).toThrow(message);
  });
});
