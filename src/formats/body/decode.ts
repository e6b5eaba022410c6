import type { Transform } from "node:stream";
import zlib from "node:zlib";
import type { ZSTDDecoder } from "zstddec";
import { codeOf } from "../../errors.js";
import { UnreadableBody } from "../unrecorded.js";

const MAX_STACKED_CODINGS = 3;
const FIRST_ZSTD_CAPACITY = 64 * 1024;

/** The codings of a `Content-Encoding` header, outermost first (RFC 9110 section 8.4). */
export function codingsOf(contentEncoding: string | undefined): string[] {
  if (!contentEncoding) return [];
  const codings = contentEncoding.split(",").map((coding) => coding.trim().toLowerCase());
  return codings.filter((coding) => coding !== "" && coding !== "identity").reverse();
}

/** Undoes a body's compression, giving up as soon as it grows past `maxBytes`. */
export async function decodeBody(
  bytes: Uint8Array,
  contentEncoding: string | undefined,
  maxBytes: number,
): Promise<Uint8Array> {
  const codings = codingsOf(contentEncoding);
  if (codings.length > MAX_STACKED_CODINGS) throw new UnreadableBody("bad_encoding", "too many stacked encodings");
  let decoded = bytes;
  for (const coding of codings) {
    decoded = coding === "zstd" ? await unzstd(decoded, maxBytes) : inflate(decoded, coding, maxBytes);
  }
  return decoded;
}

/** A decoder that works a chunk at a time, where Node has one for the coding. */
export function createStreamDecoder(coding: string): Transform | undefined {
  if (coding === "br") return zlib.createBrotliDecompress();
  return coding === "gzip" || coding === "deflate" ? zlib.createUnzip() : undefined;
}

function inflate(bytes: Uint8Array, coding: string, maxBytes: number): Uint8Array {
  const decompress = decompressorFor(coding, bytes);
  try {
    // A small chunk comes from Node's shared buffer pool; the default one is allocated anew for each body.
    return decompress(bytes, { maxOutputLength: maxBytes, chunkSize: bytes.length < 1024 ? 4000 : 64 * 1024 });
  } catch (error) {
    if (codeOf(error) === "ERR_BUFFER_TOO_LARGE") throw tooLarge(maxBytes);
    throw new UnreadableBody("bad_encoding", `the body is not valid ${coding}`);
  }
}

function decompressorFor(coding: string, bytes: Uint8Array): (bytes: Uint8Array, options: zlib.ZlibOptions) => Buffer {
  if (coding === "gzip" || coding === "x-gzip") return zlib.gunzipSync;
  if (coding === "br") return zlib.brotliDecompressSync;
  // Some servers leave out the zlib wrapper, and clients accept that (RFC 9110 section 8.4.1.2).
  if (coding === "deflate") return ((bytes[0] ?? 0) & 0x0f) === 8 ? zlib.inflateSync : zlib.inflateRawSync;
  throw new UnreadableBody("bad_encoding", "the Content-Encoding is none of gzip, deflate, br and zstd");
}

let zstdDecoder: Promise<ZSTDDecoder> | undefined;

async function loadZstd(): Promise<ZSTDDecoder> {
  const decoder = new (await import("zstddec")).ZSTDDecoder();
  await decoder.init();
  return decoder;
}

async function unzstd(bytes: Uint8Array, maxBytes: number): Promise<Uint8Array> {
  zstdDecoder ??= loadZstd();
  const decoder = await zstdDecoder;
  // A frame need not state its size and may lie about it, so the room is ours to choose. A failure gives no bytes.
  for (let capacity = Math.max(FIRST_ZSTD_CAPACITY, bytes.length * 4); ; capacity *= 8) {
    const decoded = decoder.decode(bytes, Math.min(capacity, maxBytes));
    if (decoded.length > 0) return decoded;
    if (capacity >= maxBytes) break;
  }
  if (Buffer.from(bytes.subarray(0, 4)).toString("hex") !== "28b52ffd") {
    throw new UnreadableBody("bad_encoding", "the body is not valid zstd");
  }
  throw new UnreadableBody("too_large", `the zstd body is damaged or decodes past the limit of ${maxBytes} bytes`);
}

function tooLarge(maxBytes: number): UnreadableBody {
  return new UnreadableBody("too_large", `the body decodes past the limit of ${maxBytes} bytes`);
}
