import { createHmac } from "node:crypto";
import canonicalize from "canonicalize";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { canonicalJson } from "../../src/record/canonical/json.js";
import { kindOf, STABLE } from "../../src/record/canonical/nfc.js";
import { PagePool } from "../../src/record/canonical/page-pool.js";
import { StateHasher } from "../../src/record/state-hasher.js";
import { seeded } from "../sql/calls.js";
import { piecesOf, sizes, spelled, tree } from "./spelling.js";

const RUNS = { seed: 2027, numRuns: Number(process.env.PROPERTY_RUNS ?? 2000) };
const KEY = new Uint8Array(32).fill(7);
const MIB = 1 << 20;
const PIECE = [65_536];

function hashOf(json, pieceSizes = PIECE, pool = new PagePool(), afterPiece = () => {}) {
  const hasher = new StateHasher(KEY, pool);
  const bytes = Buffer.concat([Buffer.from(json), Buffer.from(',"next":"x"}')]);
  let taken = 0;
  for (const piece of piecesOf(bytes, pieceSizes)) {
    const end = hasher.take(piece, 0);
    taken += end === -1 ? piece.length : end;
    if (end !== -1) break;
    afterPiece(hasher);
  }
  expect(bytes.subarray(taken).toString().trim()).toBe(',"next":"x"}');
  return hasher.digest();
}

const clean = (text) => text.toWellFormed().replaceAll("\0", "\ufffd").normalize("NFC");
function cleaned(value) {
  if (typeof value === "string") return clean(value);
  if (typeof value === "number") return Number.isFinite(value) ? value : null;
  if (Array.isArray(value)) return value.map(cleaned);
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [clean(name), cleaned(item)]));
}
const expectedText = (json) => canonicalize(cleaned(JSON.parse(json.toString())));
const expected = (json) => createHmac("sha256", KEY).update(expectedText(json)).digest("hex");

test("the hash is that of another implementation of RFC 8785, however the state is spelled and cut", () => {
  const property = fc.property(spelled(tree), sizes, (json, pieceSizes) => {
    expect(canonicalJson(json)).toBe(expectedText(json));
    expect([hashOf(json), hashOf(json, pieceSizes)]).toEqual(Array(2).fill(expected(json)));
  });
  fc.assert(property, RUNS);
});

test("a long decimal is spelled as JavaScript spells it, whether or not it came so", () => {
  const random = seeded(1);
  const numbers = Array.from({ length: RUNS.numRuns * 10 }, (_, index) => {
    const value =
      index % 4 === 0
        ? 2 ** Math.floor(random() * 70 - 20)
        : (random() + random() / 2 ** 32) * 10 ** ((index % 23) - 6);
    const neighbour = String(value).replace(/\d$/, Math.floor(random() * 10));
    return [value, neighbour, value.toPrecision(16), value.toPrecision(17), -Math.fround(value)];
  });
  const json = `[${numbers}]`;
  expect(canonicalJson(json)).toBe(JSON.stringify(JSON.parse(json)));
});

test("bytes that are not UTF-8 are replaced as a decoder replaces them", () => {
  const byte = fc.constantFrom(
    0x61,
    0x80,
    0xbf,
    0xc0,
    0xc3,
    0xa9,
    0xcc,
    0x81,
    0xe0,
    0xe2,
    0xed,
    0xa0,
    0xf0,
    0x9f,
    0xf4,
    0x90,
    0xff,
  );
  const property = fc.property(fc.array(byte, { maxLength: 30, size: "max" }), sizes, (bytes, pieceSizes) => {
    const json = Buffer.from([0x22, ...bytes, 0x22]);
    expect(hashOf(json, pieceSizes)).toBe(expected(json));
  });
  fc.assert(property, RUNS);
});

test("no character that composes with the one before it passes for stable", () => {
  const missed = [];
  for (let codePoint = 0xc0; codePoint <= 0x2ffff; codePoint++) {
    const character = String.fromCodePoint(codePoint);
    const parts = [...character.normalize("NFD")];
    if (parts.length < 2 || character.normalize() !== character) continue;
    if (kindOf(parts.at(-1).codePointAt(0)) === STABLE) missed.push(codePoint.toString(16));
  }
  expect(missed).toEqual([]);
});

test("a state has the hash that the first release gave it", () => {
  const state = { z: [1.5, -0, 1e21, null], "C:\\b": "Gro\u0308ße 📦", "C:\\\\a": { 10: "x".repeat(70_000), 9: true } };
  expect(hashOf(JSON.stringify(state))).toBe("0bdc5963f7e6a823baac8bdd8d86aa9b231ef39451fbd11e6018e3b223d76e31");
});

test("what Python's json accepts is hashed as the JSON that it stands for", () => {
  expect(hashOf('{"b":[NaN,Infinity,-Infinity],"a":"x\ty\n"}')).toBe(expected('{"a":"x\\ty\\n","b":[null,null,null]}'));
});

test.each([
  ["a data URL", '{"a":["x","data:image/png;base64,AAAA\\"]}"],"b":1}'],
  ["an escaped data URL", '"\\u0064ata:image\\/png;base64,AAAA"'],
  ["257 levels", `${"[".repeat(257)}${"]".repeat(257)}`],
  ["a bad escape", '["\\x",{"a":"]"}]'],
  ["a bad number", "[01,2]"],
  ["a missing comma", '{"a":1 "b":[2]}'],
])("a state with %s has no hash, and its end is still found", (_, json) => {
  for (const pieceSizes of [PIECE, [1], [3, 7]]) expect(hashOf(json, pieceSizes)).toBeUndefined();
});

describe("large states", () => {
  const prose = 'Größe "42" e\u0301 📦\n'.repeat(60_000);
  const records = Array.from({ length: 20_000 }, (_, n) => ({ sku: `i-${n}`, price: n / 4, a: { z: n, y: [] } }));
  const manyKeys = Object.fromEntries(records.map(({ sku }, n) => [`${(n * 7919) % 20_000}${sku}`, n]));
  const bulkLast = JSON.stringify({ z: 1, a: { y: "b", c: prose }, m: [{ z: 0, t: prose }, { t: records }] });
  const bulkFirst = JSON.stringify({ thread: prose, id: 1 });

  const giveWay = ({ text }) => text.flush();

  test.each(Object.entries({ bulkLast, bulkFirst, manyKeys: JSON.stringify(manyKeys), text: JSON.stringify(prose) }))(
    "%s has the right hash, even past the memory that it has to itself, and gives that back",
    (_, json) => {
      const pool = new PagePool(MIB);
      expect([hashOf(json, [65_536, 20_001], pool), pool.heldBytes]).toEqual([expected(json), 0]);
    },
  );

  test("short of memory, a state keeps its hash unless a later key sorts before its bulk", () => {
    const onLoss = vi.fn();
    expect(hashOf(bulkLast, PIECE, new PagePool(0, onLoss), giveWay)).toBe(expected(bulkLast));
    expect(hashOf(bulkFirst, PIECE, new PagePool(0, onLoss), giveWay)).toBeUndefined();
    expect(onLoss).toHaveBeenCalledOnce();
  });

  test("short of memory, a hash is never wrong", () => {
    const member = fc.tuple(fc.constantFrom(..."abcde"), fc.constantFrom("1", `"${"x".repeat(200_000)}"`));
    const object = (members) =>
      fc
        .array(members, { minLength: 1, maxLength: 4 })
        .map((pairs) => `{${pairs.map(([key, value]) => `"${key}":${value}`)}}`);
    let hashed = 0;
    const property = fc.property(
      object(fc.oneof(member, fc.tuple(fc.constantFrom(..."abcde"), object(member)))),
      (json) => {
        const hash = hashOf(json, PIECE, new PagePool(0), giveWay);
        if (hash) hashed++;
        expect([undefined, expected(json)]).toContain(hash);
      },
    );
    fc.assert(property, { ...RUNS, numRuns: RUNS.numRuns / 20 });
    expect(hashed).toBeGreaterThan(20);
  });
});
