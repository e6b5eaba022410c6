import fc from "fast-check";

/** Characters that escaping, normalising or sorting treats specially, and any others. */
const character = fc.oneof(
  fc.constantFrom(
    ...'aedn1 /,:{}[]"\\\n\t\0\x1f\x7féß€📦가\u0301\u0327\u1100\u1161\u11a8\u212b\ufb33\uffff\u0591\u05b0\u0958',
  ),
  fc.constantFrom("\ud800", "\udc00"),
  fc.string({ unit: "binary", minLength: 1, maxLength: 1 }),
);
export const text = fc.string({ unit: character, maxLength: 12 });

const number = fc.oneof(
  fc.constantFrom(
    ..."0 -0 -0.0 1.0 100 1.50 1E2 1e21 1e-7 0.000001 0.0000010 0.00000012 1e999 9007199254740993".split(" "),
  ),
  fc.double({ noNaN: true, noDefaultInfinity: true }).map(String),
  fc.stringMatching(/^-?(0|[1-9]\d{0,22})(\.\d{1,18})?$/),
);

/** A JSON value whose objects are lists of pairs and whose numbers are text, so that it keeps order and spelling. */
export const { tree } = fc.letrec((tie) => ({
  tree: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(text, fc.record({ literal: fc.oneof(number, fc.constantFrom("true", "false", "null")) })),
    fc.array(tie("tree"), { maxLength: 4 }),
    fc.record({
      pairs: fc.array(fc.tuple(fc.oneof(text, fc.constantFrom("a", "b", "")), tie("tree")), { maxLength: 6 }),
    }),
  ),
}));

/** The JSON text of a tree, with white space and escapes wherever the coin says. */
function spell(node, coin) {
  const space = () => (coin() ? " \r\n\t" : "");
  const escaped = (char) => char.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const letter = (char) => (coin() ? (char === "/" ? "\\/" : escaped(char)) : JSON.stringify(char).slice(1, -1));
  if (typeof node === "string") return `${space()}"${[...node].map(letter).join("")}"${space()}`;
  if (Array.isArray(node)) return `[${space()}${node.map((item) => spell(item, coin))}]`;
  if (!node.pairs) return space() + node.literal + space();
  return `{${space()}${node.pairs.map(([name, value]) => `${spell(name, coin)}:${spell(value, coin)}`)}}`;
}

export const spelled = (nodes) =>
  fc.tuple(nodes, fc.infiniteStream(fc.boolean())).map(([node, coins]) => spell(node, () => coins.next().value));

/** Cuts bytes into pieces of the given sizes, over and over. */
export function piecesOf(bytes, sizes) {
  const pieces = [];
  for (let at = 0; at < bytes.length; at += pieces.at(-1).length) {
    pieces.push(bytes.subarray(at, at + sizes[pieces.length % sizes.length]));
  }
  return pieces;
}

export const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1, maxLength: 8 });
