import canonicalize from "canonicalize";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseDocument } from "../../src/formats/body/document.js";
import { FORMAT_NAMES } from "../../src/formats/index.js";
import { canonicalJson } from "../../src/record/canonical/json.js";
import { identify } from "../../src/record/definition.js";
import { readExchange, readReply, readRequest } from "./reading.js";

const RUNS = { seed: 2027, numRuns: 1500 };

// A tree whose objects are lists of pairs, so that it keeps order and repeats.
const key = fc.oneof(
  fc.nat(30).map(String),
  fc.constantFrom("__proto__", "a", '"', "\\", "{", ",", "01", "-1", ""),
  fc.string(),
);
const { tree } = fc.letrec((tie) => ({
  tree: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(key, fc.integer(), fc.constant(null)),
    fc.array(tie("tree"), { maxLength: 3 }),
    fc.record({ pairs: fc.array(fc.tuple(key, tie("tree")), { maxLength: 6 }) }),
  ),
}));

function spell(node, coin) {
  const space = () => (coin() ? " \r\n\t" : "");
  const letter = (char) =>
    coin() ? `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}` : JSON.stringify(char).slice(1, -1);
  if (typeof node === "string") return `${space()}"${node.split("").map(letter).join("")}"${space()}`;
  if (Array.isArray(node)) return `[${space()}${node.map((item) => spell(item, coin))}]`;
  if (!node?.pairs) return space() + JSON.stringify(node);
  return `{${space()}${node.pairs.map(([name, value]) => `${spell(name, coin)}:${spell(value, coin)}`)}}`;
}

test("key order is read right for any JSON spelling", () => {
  const check = (node, value, keysOf) => {
    if (Array.isArray(node)) for (const [index, item] of node.entries()) check(item, value[index], keysOf);
    if (!node?.pairs) return;
    const members = new Map(node.pairs);
    expect(keysOf(value)).toEqual([...members.keys()]);
    for (const [name, item] of members) check(item, value[name], keysOf);
  };
  const property = fc.property(tree, fc.infiniteStream(fc.boolean()), (node, coins) => {
    const { root, keysOf } = parseDocument(spell(node, () => coins.next().value));
    check(node, root, keysOf);
  });
  fc.assert(property, RUNS);
});

test("a key with a backslash does not take the place of a later key", () => {
  const read = (text) => parseDocument(text).root;
  read(String.raw`{"first":0,"caf\\":0}`);
  expect(read(String.raw`{"first":"a:b","caf\u00e9":[{"__proto__":1,"\\":2,"\\":3}]}`)).toEqual({
    first: "a:b",
    café: [{ ["__proto__"]: 1, "\\": 3 }],
  });
});

test("canonical JSON agrees with another implementation of RFC 8785", () => {
  const clean = (text) => text.toWellFormed().replaceAll("\0", "\ufffd").normalize("NFC");
  const cleaned = (value) => {
    if (typeof value === "string") return clean(value);
    if (Array.isArray(value)) return value.map(cleaned);
    if (value === null || typeof value !== "object") return value;
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [clean(name), cleaned(item)]));
  };
  const stringUnit = fc.oneof(
    fc.constantFrom("\0", "\ud800", "e", "\u0301", '"', "\\", "\n", "\x7f", "1"),
    fc.string({ unit: "binary", minLength: 1, maxLength: 1 }),
  );
  const property = fc.property(fc.jsonValue({ stringUnit }), (value) => {
    expect(canonicalJson(JSON.stringify(value))).toBe(canonicalize(cleaned(value)));
  });
  fc.assert(property, RUNS);
});

test("no input makes a reader throw, and what it gives can be stored", () => {
  const { value } = fc.letrec((tie) => {
    const any = tie("value");
    const fields = (names) =>
      fc.record(Object.fromEntries(names.split(" ").map((name) => [name, any])), { requiredKeys: [] });
    const types = fc.constantFrom("noul", "choice", "score", "predicate", "refusal", "pick", "check", "scale");
    const item = fc
      .tuple(
        types,
        fields(
          "name instructions criteria choices levels options probabilities spectrum legend noul probability value",
        ),
      )
      .map(([type, rest]) => ({ ...rest, type, kind: type }));
    const leaf = fc.oneof(fc.constantFrom(null, 0, 1, 0.5, -1, true, "a", "\0\ud800"), fc.string());
    const keyed = fc.dictionary(fc.constantFrom("a", "0", "1", "__proto__"), any, { maxKeys: 3 });
    return { value: fc.oneof({ maxDepth: 3 }, leaf, fc.array(any, { maxLength: 3 }), keyed, item) };
  });
  const names =
    "model state input context questions decisions answers results usage messages request result choices".split(" ");
  const body = fc.record(Object.fromEntries(names.map((name) => [name, value])), { requiredKeys: [] });
  let read = 0;
  const property = fc.property(
    fc.constantFrom(...FORMAT_NAMES),
    body,
    body,
    fc.uint8Array(),
    (format, request, response, noise) => {
      const summary = readReply(request, response, format);
      const others = [
        readRequest(noise, format),
        readReply(request, noise, format),
        readExchange({ format, request, response }),
      ];
      for (const result of [summary, ...others]) expect(result.unrecorded, result.cause).not.toBe("internal");
      if (summary.unrecorded || summary.unread || summary.error) return;
      read++;
      expect(summary.decisions.length + summary.rejections.length).toBe(summary.questionCount);
      expect(JSON.stringify(summary.decisions) + summary.definitions.map(({ json }) => json)).not.toMatch(
        /(?<!\\)\\u(0000|d[89ab])/,
      );
    },
  );
  fc.assert(property, RUNS);
  expect(read).toBeGreaterThan(100);
});

test("a remembered question is always the one that was asked", () => {
  const small = fc.constantFrom(null, 0, "0", "a", '"a"', [], {}, [null], { a: null }, { b: null }, { a: 0, b: 0 }, [
    "a",
  ]);
  const options = fc.array(fc.record({ value: small, description: small }), { maxLength: 2 });
  const property = fc.property(small, options, (instructions, options) => {
    const definition = structuredClone({ schema: "question/1", type: "choice", instructions, options });
    expect(identify(definition).json).toBe(canonicalize(definition));
  });
  fc.assert(property, RUNS);
});

test("canonical JSON is the same where it is written in pieces", () => {
  for (const lead of ["", "a"]) {
    const value = {
      text: `${lead}${"📦".repeat(40_000)}`,
      list: Array(9000).fill({ b: '"\n', a: [{ c: 1 }, { d: 2 }] }),
    };
    expect(canonicalJson(JSON.stringify(value))).toBe(canonicalize(value));
  }
});
