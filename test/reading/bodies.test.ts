import { brotliCompressSync, constants, deflateRawSync, deflateSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { BodyReader } from "../../src/capture/reading/body-reader.js";
import { readWhole } from "../../src/capture/reading/whole.js";
import { Budget } from "../../src/formats/body/byte-copy.js";
import { Outline } from "../../src/formats/body/outline.js";
import { REQUEST } from "../../src/formats/body/plans.js";
import { ANSWER, ASK, nouls } from "../support/wire.js";
import { piecesOf, sizes, spelled, text, tree } from "./spelling.js";

const MIB = 1 << 20;
const stateKey = new Uint8Array(32);
const REQUEST_JOB = { kind: "request", format: "systemone", stateKey, maxBytes: 64 * MIB };
const REPLY_JOB = { kind: "reply", request: { kind: "chat" }, maxBytes: 64 * MIB };
let reader = new BodyReader(4 * MIB, () => {});
afterEach(() => {
  reader.close();
  reader = new BodyReader(4 * MIB, () => {});
});

async function read(job, body, pieceSizes = [65_536, 1000]) {
  const reading = reader.open({ ...job });
  for (const piece of piecesOf(Buffer.from(body), pieceSizes)) await reading.write(piece);
  const result = await reading.end();
  expect(reader.heldBytes).toBe(0);
  return result;
}

/** One frame of stored blocks. */
function zstd(body) {
  const blocks = piecesOf(Buffer.from(body), [100_000]).flatMap((piece, index, all) => {
    const header = Buffer.alloc(3);
    header.writeUIntLE((piece.length << 3) | Number(index === all.length - 1), 0, 3);
    return [header, piece];
  });
  return Buffer.concat([Buffer.from("28b52ffd0058", "hex"), ...blocks]);
}
const brotli = (body) => brotliCompressSync(body, { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } });
const ENCODINGS = [
  ["identity", Buffer.from],
  ["gzip", gzipSync],
  ["deflate", deflateSync],
  ["deflate", deflateRawSync],
  ["br", brotli],
  ["gzip, br", (body) => brotli(gzipSync(body))],
];

test("an outline keeps what its plan names, however the body is spelled and cut", () => {
  const name = fc.oneof(fc.constantFrom("questions", "model", "state", "other"), text);
  const body = spelled(fc.record({ pairs: fc.array(fc.tuple(name, tree), { maxLength: 5 }) }));
  const property = fc.property(body, sizes, (json, pieceSizes) => {
    const outline = new Outline(REQUEST, new Budget(MIB));
    for (const piece of piecesOf(Buffer.from(json), pieceSizes)) outline.write(piece);
    const [kept, whole] = [JSON.parse(outline.end().toString()), JSON.parse(json)];
    expect([outline.gap, Object.keys(kept)]).toEqual([undefined, Object.keys(whole)]);
    expect([kept.questions, kept.model, kept.state]).toEqual([
      whole.questions,
      whole.model,
      whole.state == null ? whole.state : "state",
    ]);
  });
  fc.assert(property, { seed: 2027, numRuns: 1000 });
});

describe("a request", () => {
  const FORM = "multipart/form-data; boundary=edge";
  const part = (disposition, value) => `--edge\r\nContent-Disposition: form-data; ${disposition}\r\n\r\n${value}\r\n`;
  const withMember = (member) => ASK.replace("{", `{${member},`);
  const large = nouls(["a", "b"], { z: 1, thread: Array.from({ length: 40_000 }, (_, n) => `line ${n * n}`) }).ask;

  test.each(ENCODINGS)("reads the same under %s, small or large", async (contentEncoding, encode) => {
    for (const body of [ASK, large]) {
      const plain = await read(REQUEST_JOB, body);
      expect(plain.stateHash).toMatch(/^[0-9a-f]{64}$/);
      expect(await read({ ...REQUEST_JOB, contentEncoding }, encode(body))).toEqual(plain);
      expect(await readWhole({ ...REQUEST_JOB, contentEncoding: "zstd" }, zstd(body))).toEqual(plain);
    }
  });

  test.each([
    ["NaN", '"temperature":NaN,"top":[-Infinity]'],
    ["a raw tab", '"user":"a\tNaN"'],
    ["5 MiB of another member", `"history":[${'{"a":"]"},'.repeat(MIB / 2)}0]`],
    ["another member that could be the state", '"context":{"b":1,"a":2}'],
  ])("with %s reads as one without", async (_, member) => {
    expect(await read(REQUEST_JOB, withMember(member))).toEqual(await read(REQUEST_JOB, ASK));
  });

  test("with a raw tab in a question asks the question with a tab", async () => {
    expect(await read(REQUEST_JOB, ASK.replace("Is it", "Is\tit"))).toEqual(
      await read(REQUEST_JOB, ASK.replace("Is it", "Is\\tit")),
    );
  });

  test("that repeats but for its state is read once, and each has its own hash", async () => {
    const [first, second] = [await read(REQUEST_JOB, ASK), await read(REQUEST_JOB, ASK.replace("parcel", "lost"))];
    expect(second.questions).toBe(first.questions);
    expect(second.stateHash).not.toBe(first.stateHash);
    const hidden = await read({ ...REQUEST_JOB, hidesWording: true }, ASK);
    expect(hidden.questions[0].identity.json).not.toContain("urgent");
  });

  test("that fits between the two ends of a recent one reads as it would alone", async () => {
    await read(REQUEST_JOB, ASK);
    const states = [
      "",
      "12",
      " null",
      '{"b":[1],"a":2} ',
      '"a","model":"other"',
      '1,"state":2',
      '"data:;base64,AA"',
      '"open',
      `"${"x".repeat(150_000)}"`,
    ];
    for (const body of states.map((state) => ASK.replace('"The parcel is late."', state))) {
      expect(await read(REQUEST_JOB, body)).toEqual(await readWhole(REQUEST_JOB, Buffer.from(body)));
    }
  });

  test("that differs from a recent one in its other members reads as it would alone, and shares its questions", async () => {
    const { questions } = JSON.parse(ASK);
    const members = [
      { user: "customer-1", metadata: { trace: 1 } },
      { user: "customer-22", metadata: { trace: 22 } },
      { user: "customer-1", model: "other" },
      { user: "customer-1", images: ["aGk="] },
      { user: "customer-1", images: [] },
      { user: "customer-1", questions: { ...questions, late: { type: "noul" } } },
    ];
    const job = { ...REQUEST_JOB, path: "/of/its/own" };
    const summaries = [];
    for (let turn = 0; turn < 40 * members.length; turn++) {
      const member = members[Math.floor(turn / 40)];
      const body = JSON.stringify({ state: `state ${turn}`, questions, ...member, id: `call-${turn}` }, null, 2);
      summaries.push(await read(job, body));
      expect(summaries.at(-1)).toEqual(await readWhole(job, Buffer.from(body)));
    }
    expect(summaries[40].questions).toBe(summaries[39].questions);
  });

  test("has one hash for one state, wherever its dialect puts it", async () => {
    const { questions } = JSON.parse(ASK);
    const state = { state: "CA", zip: "9".repeat(200_000) };
    const bodies = [
      { state, questions },
      { questions, input: state },
      { request: { state, questions } },
      { input: { state, questions } },
    ];
    const hashes = [];
    for (const body of bodies) hashes.push((await read(REQUEST_JOB, JSON.stringify(body))).stateHash);
    expect(hashes).toEqual(Array(4).fill(expect.stringMatching(hashes[0] ?? "a hash")));
  });

  describe("with a large object for a state, among others that together are past all memory,", () => {
    const bodies = Array.from({ length: 12 }, (_, id) => nouls(["a"], { thread: "x".repeat(6 * MIB), id }).ask);
    const hashAlone = async (body) => (await readWhole(REQUEST_JOB, Buffer.from(body))).stateHash ?? "a hash";
    let warn;
    beforeEach(() => {
      vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
      // All of the fake clock's time is idle.
      const idleSince = (before) => ({ idle: performance.now() - (before?.idle ?? 0), active: 0 });
      vi.spyOn(performance, "eventLoopUtilization").mockImplementation(idleSince);
      vi.spyOn(process, "cpuUsage").mockReturnValue({ user: 0, system: 0 });
      warn = vi.fn();
      reader = new BodyReader(64 * MIB, warn);
    });
    afterEach(() => vi.restoreAllMocks().useRealTimers());

    async function upload(body, job) {
      const reading = reader.open({ ...REQUEST_JOB, ...job });
      for (const piece of piecesOf(Buffer.from(body), [65_536])) await reading.write(piece);
      return (await reading.end()).stateHash;
    }

    test.each([
      ["plain", {}, (body) => body],
      ["compressed", { contentEncoding: "gzip" }, (body) => gzipSync(body, { level: 1 })],
      ["a form's field", { contentType: FORM }, (body) => `${part('name="request"', body)}--edge--\r\n`],
    ])("takes its turn and keeps its hash: %s", async (_, job, encode) => {
      const hashes = await Promise.all(bodies.map((body) => upload(encode(body), job)));
      expect(hashes).toEqual(await Promise.all(bodies.map(hashAlone)));
      expect([reader.heldBytes, warn.mock.calls]).toEqual([0, []]);
    });

    test.each([
      [100, "has stalled", 0],
      [100, "trickles in", 20_000],
      [1000, "is long in coming", 600_000],
    ])("waits %i ms for one that %s", async (waitMs, _, bytesIn100Ms) => {
      const first = reader.open(REQUEST_JOB);
      await first.write(Buffer.from(bodies[0].slice(0, 4 * MIB)));
      const second = reader.open(REQUEST_JOB);
      const goesOn = vi.fn();
      second.write(Buffer.from(bodies[1].slice(0, MIB))).then(goesOn);
      for (let ms = 0; ms < waitMs; ms += 100) {
        expect(goesOn).not.toHaveBeenCalled();
        await first.write(Buffer.alloc(bytesIn100Ms, "x"));
        await vi.advanceTimersByTimeAsync(100);
      }
      expect(goesOn).toHaveBeenCalled();
      await second.write(Buffer.from(bodies[1].slice(MIB)));
      expect((await second.end()).stateHash).toBe(await hashAlone(bodies[1]));
    });
  });

  test("with an image in a question past all memory keeps the question", async () => {
    const asking = (payload) => ASK.replace('"Is it urgent?"', `["data:image\\/png;base64,${payload}","Urgent?"]`);
    const summary = await read(REQUEST_JOB, asking("AB\\/\\u002B".repeat(MIB)), [65_536, 20_001]);
    expect(summary).toEqual(await read(REQUEST_JOB, asking("")));
    expect([summary.questions.length, summary.stateHash]).toEqual([1, undefined]);
  });

  test("with an image in a member that is left out has no hash", async () => {
    const body = withMember(`"extra":["${"x".repeat(100)}","data:image/png;base64,AAAA"]`);
    expect(await read(REQUEST_JOB, body)).toMatchObject({ stateHash: undefined, questions: [{ name: "urgent" }] });
  });

  test.each([
    ["invalid_json", {}, `${ASK}\n${ASK}`],
    ["invalid_json", {}, ASK.slice(0, -5)],
    ["invalid_json", {}, ASK.replace('"questions"', "questions")],
    ["too_complex", {}, ASK.replace('"Is it urgent?"', `[${"0,".repeat(1e6)}0]`)],
    ["too_complex", {}, ASK.replace('"state"', `${'"state":1,'.repeat(99)}"state"`)],
    ["memory", {}, ASK.replace("Is it urgent?", "x".repeat(4 * MIB))],
    [
      "bad_encoding",
      { contentEncoding: "gzip" },
      gzipSync(ASK.replace("parcel", large.slice(40, 300_000).replace(/\W/g, ""))).subarray(0, 70_000),
    ],
    ["too_large", { contentEncoding: "gzip", maxBytes: MIB }, gzipSync(ASK.replace("parcel", " ".repeat(2 * MIB)))],
  ])("that is %s still names its model (%#)", async (unrecorded, job, body) => {
    expect(await read({ ...REQUEST_JOB, ...job }, body)).toMatchObject({ unrecorded, model: "jev-latest" });
  });

  test.each([
    ["compress", ASK],
    ["gzip", ASK],
    ["zstd", ASK],
    ["zstd", zstd(large).subarray(0, 150_000)],
  ])("that is not the %s it claims to be is bad_encoding (%#)", async (contentEncoding, body) => {
    expect(await readWhole({ ...REQUEST_JOB, contentEncoding }, Buffer.from(body))).toMatchObject({
      unrecorded: "bad_encoding",
    });
  });

  test("in multipart is read past a file larger than all memory, and a cut one is malformed", async () => {
    const job = { ...REQUEST_JOB, contentType: FORM };
    const file = part('name="a"; filename="a.png"', "x".repeat(6 * MIB));
    const body = `${file}${part('name="request"', ASK)}--edge--\r\n`;
    expect((await read(job, body)).questions).toHaveLength(1);
    expect((await read({ ...job, contentEncoding: "gzip" }, gzipSync(body))).questions).toHaveLength(1);
    expect(await read(job, body.slice(0, MIB))).toMatchObject({ unrecorded: "bad_multipart" });
    expect(await read(job, `${file}${part('name="model"', "whisper-1")}--edge--\r\n`)).toEqual({ model: "whisper-1" });
  });
});

describe("a reply", () => {
  const usage = { input_tokens: 70, output_tokens: 9 };
  const output = [{ type: "message", content: [{ text: 'He said "stop".\n'.repeat(400_000) }] }];
  const vectors = Array(300).fill({ embedding: Array.from({ length: 1536 }, (_, n) => Math.sin(n)) });
  const sse = (end, ...events) =>
    events.map((event) => `event: x${end}data: ${JSON.stringify(event)}${end}${end}`).join("");
  const delta = { type: "response.output_text.delta", delta: "Größe" };
  const completed = (items) => ({
    type: "response.completed",
    response: { object: "response", model: "m", output: items, usage },
  });
  const lines = (text) =>
    `{"model":"m","done":false}\n{"model":"m","response":"${text}","done":true,"prompt_eval_count":70,"eval_count":9}`;
  const LARGE = [
    [
      "application/json",
      JSON.stringify({ object: "list", data: vectors, model: "m", usage: { prompt_tokens: 70 } }),
      "embedding",
    ],
    ["text/event-stream", sse("\n", delta, completed(output)), "chat"],
    ["application/x-ndjson", `${lines("x".repeat(6 * MIB))}\n`, "chat"],
  ];

  describe.each(LARGE.map(([contentType, body, kind]) => ({ contentType, body, kind })))(
    "in $contentType, larger than all memory,",
    ({ contentType, body, kind }) => {
      const whole = { kind, model: "m", usage: { input_tokens: 70 }, unread: undefined };

      test.each([ENCODINGS[0], ["gzip", (bytes) => gzipSync(bytes, { level: 1 })], ENCODINGS[4]])(
        "has its usage read under %s",
        async (contentEncoding, encode) => {
          expect({
            unread: undefined,
            ...(await read({ ...REPLY_JOB, contentType, contentEncoding }, encode(body))),
          }).toMatchObject(whole);
        },
      );

      test("has its usage read under zstd", async () => {
        const summary = await readWhole({ ...REPLY_JOB, contentType, contentEncoding: "zstd" }, zstd(body));
        expect({ unread: undefined, ...summary }).toMatchObject(whole);
      });
    },
  );

  test.each([
    ["LF", "text/event-stream", sse("\n", delta, completed([]))],
    ["CR LF", "text/event-stream", `: ping\r\n\r\n${sse("\r\n", delta, completed([]))}`],
    ["CR", "text/event-stream", sse("\r", delta, completed([]))],
    [
      "a byte order mark, and data over two lines",
      "text/event-stream",
      `\ufeffdata:${JSON.stringify(completed([])).replace(",", ",\r\ndata: ")}\r\n\r\n`,
    ],
    ["no Content-Type", undefined, sse("\n", delta, completed([]))],
    ["the wrong Content-Type", "application/json", lines("a")],
    ["no last line break", "application/x-ndjson", lines("a")],
  ])("streamed with %s is read wherever it is cut", async (_, contentType, body) => {
    for (const pieceSizes of [[1], [2, 5], [1000]]) {
      expect(await read({ ...REPLY_JOB, contentType }, body, pieceSizes)).toMatchObject({
        model: "m",
        usage,
        isOpenStream: false,
      });
    }
  });

  test("is finished at its last event, before its compression ends", async () => {
    const reading = reader.open({ ...REPLY_JOB, contentType: "text/event-stream", contentEncoding: "gzip" });
    await reading.write(gzipSync(sse("\n", completed([])), { finishFlush: constants.Z_SYNC_FLUSH }));
    expect(reading.finished).toBe(true);
    expect({ unread: undefined, ...(await reading.end()) }).toMatchObject({ usage, unread: undefined });
  });

  test("that is plain under an encoding that nobody knows gives all that the app got", async () => {
    const summary = await read(
      { ...REPLY_JOB, request: await read(REQUEST_JOB, ASK), contentEncoding: "utf-8" },
      ANSWER,
    );
    expect(summary).toMatchObject({
      usage: { input_tokens: 100 },
      decisions: [expect.anything()],
      unread: "bad_encoding",
    });
  });

  test.each([10, 200_000])("that is cut %i bytes into its last member gives those before it", async (length) => {
    const request = await read(REQUEST_JOB, ASK);
    const summary = await read({ ...REPLY_JOB, request }, `${ANSWER.slice(0, -1)},"notes":"${"x".repeat(length)}`);
    expect(summary).toMatchObject({ model: "jev-1.13.0", usage: { input_tokens: 100 }, unread: "unreadable_reply" });
  });

  test.each(["", "<html>ok</html>", "done", "\0".repeat(200_000)])(
    "that is not JSON is unreadable (%#)",
    async (body) => {
      expect(await read(REPLY_JOB, body)).toMatchObject({ unrecorded: "unreadable_reply" });
    },
  );
});
