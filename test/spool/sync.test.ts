import { fstatSync, rmSync } from "node:fs";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Spool } from "../../src/spool/spool.js";
import { tempFolder } from "../support/decilog.js";

/** What would be left after a power cut: the size of the file at each sync, and the folders synced. */
const disk = vi.hoisted(() => ({ sizes: [], folders: [], error: undefined }));

vi.mock("node:fs", async (original) => {
  const fs = await original();
  const fdatasync = (fd, done) => {
    if (disk.error) return done(disk.error);
    disk.sizes.push(fstatSync(fd).size);
    fs.fdatasync(fd, done);
  };
  return { ...fs, fdatasync };
});

vi.mock("node:fs/promises", async (original) => {
  const fs = await original();
  const open = async (path, ...rest) => {
    const handle = await fs.open(path, ...rest);
    const sync = handle.sync.bind(handle);
    return Object.assign(handle, { sync: () => sync().then(() => disk.folders.push(path)) });
  };
  return { ...fs, open };
});

let folder;
let spool;
let troubles;
const append = () => spool.append('{"request_id":"1"}', 0, []);

beforeEach(async () => {
  Object.assign(disk, { sizes: [], folders: [], error: undefined });
  folder = tempFolder();
  troubles = [];
  spool = await Spool.open(folder, 1 << 30, { dropped() {}, trouble: (kind) => troubles.push(kind) });
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
});

afterEach(async () => {
  vi.useRealTimers();
  await spool.close();
  rmSync(folder, { recursive: true });
});

/** Lets real input and output go on while the fake clock stands still. */
async function untilSo(isSo) {
  for (const started = performance.now(); !isSo() && performance.now() - started < 10_000; ) {
    await new Promise(setImmediate);
  }
}

test("each record is synced within 200 ms, however steadily others follow, and so is its file's name", async () => {
  for (const round of [1, 2, 3]) {
    await append();
    vi.advanceTimersByTime(100);
    await append();
    vi.advanceTimersByTime(99);
    await untilSo(() => disk.sizes.length === round);
    expect(disk.sizes.slice(round - 1)).toEqual([spool.bytes]);
  }
  expect(disk.folders).toEqual([folder]);
});

test("a segment is synced when it is sealed", async () => {
  await append();
  const { bytes } = spool;
  await spool.close();
  expect(disk.sizes).toEqual([bytes]);
});

test("a failed sync is reported, and its file is not written again", async () => {
  disk.error = new Error("EIO");
  await append();
  vi.advanceTimersByTime(199);
  await untilSo(() => troubles.length > 0);
  expect([troubles, spool.sealedCount]).toEqual([["sync"], 1]);
});
