import { Duplex } from "node:stream";
import { buffer } from "node:stream/consumers";
import zlib from "node:zlib";
import type { ZSTDDecoder } from "zstddec/stream";
import type { Unrecorded } from "../unrecorded.js";

const MAX_STACKED_CODINGS = 3;
const CHUNK_BYTES = 64 * 1024;

interface Decoder {
  /** Throws, or gives no bytes, if the body is damaged or decodes to more than `maxBytes`. */
  whole(bytes: Buffer, maxBytes: number): Buffer | Promise<Buffer>;
  stream(firstChunk: Buffer): Duplex;
}

function zlibDecoder(
  whole: (bytes: Buffer, options: zlib.ZlibOptions) => Buffer,
  stream: (options: zlib.ZlibOptions) => Duplex,
): Decoder {
  return {
    // A small chunk comes from Node's shared buffer pool; a larger one is allocated anew for each body.
    whole: (bytes, maxOutputLength) =>
      whole(bytes, { maxOutputLength, chunkSize: bytes.length < 1024 ? 4000 : CHUNK_BYTES }),
    stream: () => stream({ chunkSize: CHUNK_BYTES }),
  };
}

const gzip = zlibDecoder(zlib.gunzipSync, zlib.createGunzip);
const wrappedDeflate = zlibDecoder(zlib.inflateSync, zlib.createInflate);
const rawDeflate = zlibDecoder(zlib.inflateRawSync, zlib.createInflateRaw);
/** Some servers leave out the zlib wrapper, and clients accept that (RFC 9110 section 8.4.1.2). */
const deflateOf = (bytes: Buffer): Decoder => (((bytes[0] ?? 0) & 0x0f) === 8 ? wrappedDeflate : rawDeflate);

const DECODERS = {
  gzip,
  "x-gzip": gzip,
  br: zlibDecoder(zlib.brotliDecompressSync, zlib.createBrotliDecompress),
  deflate: {
    whole: (bytes, maxBytes) => deflateOf(bytes).whole(bytes, maxBytes),
    stream: (firstChunk) => deflateOf(firstChunk).stream(firstChunk),
  },
  zstd: {
    async whole(bytes, maxBytes) {
      const decoded = (await zstd()).decode(bytes, maxBytes);
      return Buffer.from(decoded.buffer);
    },
    stream: () => Duplex.from(unzstd),
  },
} satisfies Record<string, Decoder>;

export type Coding = keyof typeof DECODERS;

/** The codings of a `Content-Encoding` header, outermost first (RFC 9110 section 8.4). */
export function codingsOf(contentEncoding: string): Coding[] | Unrecorded {
  const named = contentEncoding.split(",").map((coding) => coding.trim().toLowerCase());
  const codings = named.filter((coding) => coding !== "" && coding !== "identity").reverse();
  if (codings.length > MAX_STACKED_CODINGS) return { unrecorded: "bad_encoding", cause: "too many stacked encodings" };
  if (codings.every((coding): coding is Coding => Object.hasOwn(DECODERS, coding))) return codings;
  return { unrecorded: "bad_encoding", cause: "the Content-Encoding is none of gzip, deflate, br and zstd" };
}

/** Undoes a body's compression in one go. Undefined if it is damaged or grows past `maxBytes`. */
export async function decodeWhole(
  bytes: Buffer,
  contentEncoding: string | undefined,
  maxBytes: number,
): Promise<Buffer | undefined> {
  const codings = codingsOf(contentEncoding ?? "");
  if (!Array.isArray(codings)) return undefined;
  let decoded = bytes;
  try {
    for (const coding of codings) decoded = await DECODERS[coding].whole(decoded, maxBytes);
    return decoded.length > 0 ? decoded : undefined;
  } catch {
    return undefined;
  }
}

export function createDecoder(coding: Coding, firstChunk: Buffer): Duplex {
  return DECODERS[coding].stream(firstChunk);
}

let loadedZstd: Promise<ZSTDDecoder> | undefined;

function zstd(): Promise<ZSTDDecoder> {
  loadedZstd ??= import("zstddec/stream").then(async ({ ZSTDDecoder }) => {
    const decoder = new ZSTDDecoder();
    await decoder.init();
    return decoder;
  });
  return loadedZstd;
}

/** The library cannot wait for input, and frees nothing if it is stopped early. So this is for a thread that can be replaced. */
async function* unzstd(source: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const compressed = await buffer(source);
  let emptyChunks = 0;
  for (const chunk of (await zstd()).decodeStreaming([compressed])) {
    emptyChunks = chunk.length === 0 ? emptyChunks + 1 : 0;
    // At damage it goes on giving nothing for ever. An empty frame gives nothing once.
    if (emptyChunks > 16) throw new Error("damaged");
    yield Buffer.from(chunk.buffer);
  }
}
