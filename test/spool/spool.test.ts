import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { lockFolder } from "../../src/spool/folder-lock.js";
import { readLines } from "../../src/spool/line.js";
import { Spool } from "../../src/spool/spool.js";
import { tempFolder } from "../support/decilog.js";

const QUESTION = { questionId: "q_1", json: '{"instructions":"Größe?"}' };
const recordText = (n) => `{"request_id":"${n}","tag":"é"}`;

let folder;
let dropped;
let troubles;
const open = (maxBytes = 1 << 30) =>
  Spool.open(folder, maxBytes, {
    dropped: (reason, count) => {
      dropped[reason] = (dropped[reason] ?? 0) + count;
    },
    trouble: (kind) => troubles.push(kind),
  });
const append = (spool, n) => spool.append(recordText(n), 3, [QUESTION]);
const files = () => readdirSync(folder).map((name) => join(folder, name));

async function drain(spool) {
  const batches = [];
  for (let batch = await spool.oldest(); batch; batch = await spool.oldest()) {
    batches.push({ ...batch, records: batch.records.texts() });
    await batch.remove();
  }
  await spool.close();
  return batches;
}
const recordsIn = async (spool) => (await drain(spool)).flatMap((batch) => batch.records);

/** One segment of four records, left as a killed process leaves it. */
async function written() {
  const spool = await open();
  await Promise.all([0, 1, 2, 3].map((n) => append(spool, n)));
  await spool.close();
  return { path: files()[0], bytes: readFileSync(files()[0]), all: [0, 1, 2, 3].map(recordText) };
}

beforeEach(() => {
  folder = tempFolder();
  dropped = {};
  troubles = [];
});
afterEach(() => rmSync(folder, { recursive: true, force: true }));

test("a record is in an owner-only file as soon as append resolves, and leaves only when removed", async () => {
  const spool = await open();
  expect(await append(spool, 0)).toBe(true);
  expect(readFileSync(files()[0], "utf8")).toContain(recordText(0));
  expect(statSync(files()[0]).mode & 0o777).toBe(0o600);
  expect((await spool.oldest()).records.texts()).toEqual([recordText(0)]);
  expect(await recordsIn(spool)).toEqual([recordText(0)]);
  expect([files(), spool.bytes]).toEqual([[], 0]);
});

test("each run starts a segment of its own, and they drain oldest first", async () => {
  for (const n of [0, 1, 2]) {
    const spool = await open();
    await append(spool, n);
    expect(await spool.close()).toBe(n + 1);
  }
  expect((await drain(await open())).map((batch) => batch.records)).toEqual([0, 1, 2].map((n) => [recordText(n)]));
});

test("every segment carries its own definitions, once", async () => {
  const spool = await open();
  for (let n = 0; n < 30; n++) await append(spool, "x".repeat(100_000));
  const batches = await drain(spool);
  expect(batches.map((batch) => batch.definitions.map(JSON.parse))).toEqual(
    Array(3).fill([{ question_id: "q_1", definition: { instructions: "Größe?" } }]),
  );
});

test("a call of 12,000 questions is written whole, and other calls are written meanwhile", async () => {
  const spool = await open();
  const questions = Array.from({ length: 12_000 }, (_, n) => ({ questionId: `q_${n + 2}`, json: "{}" }));
  await Promise.all([spool.append(recordText("wide"), 12_000, questions), append(spool, 0)]);
  const [{ records, definitions }] = await drain(spool);
  expect(records).toEqual([recordText(0), recordText("wide")]);
  const ids = definitions.map((definition) => JSON.parse(definition).question_id);
  expect(ids).toEqual([QUESTION, ...questions].map(({ questionId }) => questionId));
});

test("a batch is one JSON array, whatever the size of its segment", async () => {
  const spool = await open();
  for (const names of [["é".repeat(3_000_000), "after"], ["a", "b", "c"], ["short"]]) {
    await Promise.all(names.map((name) => append(spool, name)));
    const batch = await spool.oldest();
    expect(JSON.parse(batch.records.json())).toEqual(names.map((name) => JSON.parse(recordText(name))));
    await batch.remove();
  }
  await spool.close();
});

test("version 1 keeps opening", async () => {
  const line = '\ndf10468c 1 {"request_id":"a"}\n';
  writeFileSync(join(folder, "000000000007.v1.spool"), line);
  expect(await recordsIn(await open())).toEqual(['{"request_id":"a"}']);
});

describe("damage", () => {
  test("a cut at any offset keeps every whole record, and counts a torn one", async () => {
    const { path, bytes, all } = await written();
    for (let length = 0; length <= bytes.length; length++) {
      const kept = bytes.subarray(0, length);
      writeFileSync(path, kept);
      dropped = {};
      expect(await recordsIn(await open())).toEqual(all.filter((record) => kept.includes(record)));
      const isTorn = length > 0 && bytes[length - 1] !== 10 && bytes[length] !== 10;
      expect("damaged" in dropped).toBe(isTorn);
    }
  });

  test("a flipped byte anywhere costs at most its own record, which is counted", async () => {
    const { bytes, all } = await written();
    for (let offset = 0; offset < bytes.length; offset++) {
      for (const mask of [0x01, 0x20, 0x80, bytes[offset] ^ 10]) {
        const flipped = Buffer.from(bytes);
        flipped[offset] ^= mask;
        const { records, lostDecisions } = readLines(flipped);
        expect(all).toEqual(expect.arrayContaining(records.texts()));
        expect(records.count).toBeGreaterThanOrEqual(3);
        if (records.count === 3) expect(lostDecisions).toBeGreaterThan(0);
      }
    }
  });

  test("a tail of zeros, as a power cut leaves, keeps what is before it", async () => {
    const { path, bytes, all } = await written();
    writeFileSync(path, Buffer.concat([bytes, Buffer.alloc(4096)]));
    expect(await recordsIn(await open())).toEqual(all);
  });

  test("a segment of an unknown version is kept and reported", async () => {
    writeFileSync(join(folder, "000000000001.v3.spool"), "from the future");
    const spool = await open();
    await append(spool, 0);
    expect(await recordsIn(spool)).toEqual([recordText(0)]);
    expect([readdirSync(folder), troubles]).toEqual([["000000000001.v3.spool"], ["version"]]);
  });

  test("a segment that cannot be read is kept, and holds up no other", async () => {
    mkdirSync(join(folder, "000000000001.v1.spool"));
    const spool = await open();
    await append(spool, 0);
    await spool.oldest();
    expect(await recordsIn(spool)).toEqual([recordText(0)]);
    expect([readdirSync(folder), dropped]).toEqual([["000000000001.v1.spool"], {}]);
  });
});

describe("no room", () => {
  test("at its cap the newest are dropped and counted, until it drains", async () => {
    const spool = await open(300);
    const results = [];
    for (let n = 0; n < 10; n++) results.push(await append(spool, n));
    const kept = results.indexOf(false);
    expect(results.slice(kept)).not.toContain(true);
    expect(dropped).toEqual({ spool_full: (10 - kept) * 3 });
    const batch = await spool.oldest();
    expect(batch.records.texts()).toEqual([...Array(kept).keys()].map(recordText));
    await batch.remove();
    expect(await append(spool, 10)).toBe(true);
    await spool.close();
  });

  test("a failing disk drops and counts, and writing goes on once it is back", async () => {
    const spool = await open();
    rmSync(folder, { recursive: true });
    writeFileSync(folder, "in the way");
    expect([await append(spool, 0), dropped]).toEqual([false, { disk_error: 3 }]);
    rmSync(folder);
    expect(await append(spool, 1)).toBe(true);
    expect((await drain(spool))[0]).toMatchObject({ records: [recordText(1)], definitions: [expect.any(String)] });
  });
});

describe("the folder lock", () => {
  test.each(["", "deep/".repeat(40)])("has one holder at a time, however many try at once", async (below) => {
    const locks = await Promise.all([1, 2, 3, 4].map(() => lockFolder(join(folder, below), "serve")));
    expect(locks.filter(Boolean)).toHaveLength(1);
    await locks.find(Boolean).release();
    await (await lockFolder(join(folder, below), "serve")).release();
    expect(readdirSync(join(folder, below))).toEqual([]);
  });
});
