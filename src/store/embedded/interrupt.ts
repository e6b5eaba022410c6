// Postgres stops a statement when a signal handler sets two flags. WebAssembly has no signals and its thread is busy, so
// its memory is made shared, and the main thread sets the flags. See adr/0024.
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { PGlite } from "@electric-sql/pglite";

export interface InterruptFlags {
  memory: SharedArrayBuffer;
  addresses: number[];
}

type Symbols = Record<"_QueryCancelPending" | "_InterruptPending" | "_MyLatch", number>;

// Node's types leave WebAssembly out.
declare const WebAssembly: { Memory: new (limits: object) => object; compile(bytes: Uint8Array): Promise<object> };

const LIBRARIES = "/pglite/lib/postgresql";
const PAGES = { initial: 2048, maximum: 32768 };
// https://webassembly.github.io/threads/core/binary/modules.html#import-section
const HEADER_BYTES = 8;
const IMPORT_SECTION = 2;
const MEMORY_IMPORT = "\x03env\x06memory\x02";
const HAS_MAXIMUM = 1;
const SHARED_WITH_MAXIMUM = 3;

export function sharedMemory(): object {
  return new WebAssembly.Memory({ ...PAGES, shared: true });
}

export async function postgresForSharedMemory(): Promise<object> {
  const folder = dirname(createRequire(import.meta.url).resolve("@electric-sql/pglite"));
  return WebAssembly.compile(withSharedMemory(await readFile(join(folder, "pglite.wasm"))));
}

/** Libraries such as PL/pgSQL are loaded on first use, into the same memory. They are files in PGlite's own memory. */
export function adaptLibraries({ Module: { FS } }: PGlite): void {
  for (const name of FS.readdir(LIBRARIES).filter((entry: string) => entry.endsWith(".so"))) {
    const path = `${LIBRARIES}/${name}`;
    FS.writeFile(path, withSharedMemory(Buffer.from(FS.readFile(path))));
  }
}

export function interruptFlagsOf({ Module }: PGlite): InterruptFlags {
  const { _QueryCancelPending, _InterruptPending, _MyLatch } = Module as unknown as Symbols;
  const memory = Module.HEAPU8.buffer as SharedArrayBuffer;
  // Setting the latch wakes a statement that waits, as pg_sleep does.
  const latch = new DataView(memory).getUint32(_MyLatch, true);
  return { memory, addresses: [_QueryCancelPending, _InterruptPending, latch] };
}

/** Postgres ignores this between statements. */
export function raise({ memory, addresses }: InterruptFlags): void {
  for (const address of addresses) Atomics.store(new Int32Array(memory, address, 1), 0, 1);
}

/** The same module, but declaring that the memory it imports is shared. */
function withSharedMemory(wasm: Buffer): Buffer {
  let section = HEADER_BYTES;
  let size = readNumber(wasm, section + 1);
  while (wasm[section] !== IMPORT_SECTION) {
    section = size.end + size.value;
    size = readNumber(wasm, section + 1);
  }
  const limits = wasm.indexOf(MEMORY_IMPORT, size.end) + MEMORY_IMPORT.length;
  const minimum = readNumber(wasm, limits + 1);
  const limitsEnd = wasm[limits] === HAS_MAXIMUM ? readNumber(wasm, minimum.end).end : minimum.end;
  const shared = Buffer.from([SHARED_WITH_MAXIMUM, ...numberBytes(minimum.value), ...numberBytes(PAGES.maximum)]);
  return Buffer.concat([
    wasm.subarray(0, section + 1),
    Buffer.from(numberBytes(size.value + shared.length - (limitsEnd - limits))),
    wasm.subarray(size.end, limits),
    shared,
    wasm.subarray(limitsEnd),
  ]);
}

/** Numbers are in LEB128: seven bits to a byte, the lowest first. */
function readNumber(bytes: Buffer, at: number): { value: number; end: number } {
  const byte = bytes.readUInt8(at);
  if (byte < 128) return { value: byte, end: at + 1 };
  const rest = readNumber(bytes, at + 1);
  return { value: byte - 128 + 128 * rest.value, end: rest.end };
}

function numberBytes(value: number): number[] {
  return value < 128 ? [value] : [128 + (value % 128), ...numberBytes(value >> 7)];
}
