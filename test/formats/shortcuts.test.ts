import fc from "fast-check";
import { expect, test } from "vitest";
import { readWhole } from "../../src/capture/reading/whole.js";
import { JsonTemplate } from "../../src/formats/body/json-template.js";
import { recordJson } from "../../src/record/record-json.js";
import { summariseReply } from "../../src/record/reply-summary.js";
import { nouls, readRecord } from "../support/wire.js";
import { readRequest } from "./reading.js";

const SEEDED = { seed: 1, numRuns: 300 };
const decimal = fc.stringMatching(/^\d(\.\d{1,18})?$/);
const scalarText = fc.oneof(
  decimal,
  fc.constantFrom("true", "false", "null", "-0", "1e-7", "10", '"a\\"b\\\\"', '":"'),
  fc
    .oneof(fc.double({ noNaN: true, noDefaultInfinity: true }), fc.string({ unit: "binary" }))
    .map((value) => JSON.stringify(value)),
);
const textOf = ([a, b, c, d, e]) => `{"a": ${a}, "é\\n" : [${b},${c},[],{}], "__proto__":{"7":${d},"7":${e}}}\n`;
const values = fc.array(scalarText, { minLength: 5, maxLength: 5 });

test("a template gives what JSON.parse gives, for any values in any succession", () => {
  fc.assert(
    fc.property(values, fc.array(values, { maxLength: 4 }), (first, later) => {
      const template = JsonTemplate.of(Buffer.from(textOf(first)));
      for (const text of [...later, first].map(textOf))
        expect(template.parse(Buffer.from(text)).root).toEqual(JSON.parse(text));
    }),
    SEEDED,
  );
});

test("a template gives that or nothing, whatever byte is changed, added or lost", () => {
  const text = textOf(["0.25", '"ab"', "1", "null", "0.5"]);
  const template = JsonTemplate.of(Buffer.from(text));
  for (let at = 0; at <= text.length; at++) {
    const edits = [...'01.,:"\\]}[{ e-'].flatMap((put) => [put + text.slice(at), put + text.slice(at + 1)]);
    for (const changed of ["", text.slice(at + 1), ...edits].map((rest) => text.slice(0, at) + rest)) {
      const document = template.parse(Buffer.from(changed));
      if (document) expect(document.root, changed).toEqual(JSON.parse(changed));
    }
  }
});

test("replies to the same questions are each read as they came, in whatever shape", () => {
  const names = Array.from({ length: 60 }, (_, index) => `q${index}`);
  const request = readRequest(nouls(names).ask);
  const replies = Array.from({ length: 24 }, (_, round) => {
    const order = round % 7 === 6 ? names.toReversed() : names;
    const answer = (name) =>
      round === 12 && name === "q3" ? { type: "refusal" } : { type: "noul", noul: ((round * name.length) % 101) / 100 };
    return {
      model: `m${round >> 3}`,
      answers: Object.fromEntries(order.map((name) => [name, answer(name)])),
      usage: { input_tokens: round },
    };
  });
  const read = replies.map((reply) =>
    readWhole({ kind: "reply", request, maxBytes: 1 << 20 }, Buffer.from(JSON.stringify(reply))),
  );
  expect(read).toEqual(replies.map((root) => summariseReply({ root, keysOf: Object.keys }, request)));
});

test("a wide record's text holds all of it", () => {
  const name = fc.constantFrom(null, "a", 'q"\n', "q_noul", "📦");
  const noul = fc.constantFrom(0, 0.07, 0.5, 1e-9).map((p) => ["noul", [p], Number(p < 0.5), Math.max(p, 1 - p)]);
  const answer = fc.oneof(
    noul,
    fc.constantFrom(["noul", null, null, null], ["choice", [0.5, 0.5], 1, 0.5], ["score", [0.07, 0.93], 1, 0.93]),
  );
  fc.assert(
    fc.property(fc.array(fc.tuple(name, answer), { minLength: 14, maxLength: 40 }), (entries) => {
      const decisions = entries.map(([name, [type, ...rest]], position) => [
        position,
        `q_${type}`,
        name,
        type,
        ...rest,
      ]);
      const record = { request_id: "id", tags: { a: "}" }, decisions };
      expect(readRecord(recordJson(record))).toEqual(record);
    }),
    SEEDED,
  );
});
