import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import { brotliDecompressSync, unzipSync } from "node:zlib";
import { messageOf } from "../errors.js";
import type { JsonObject } from "../formats/json.js";
import { objectAt } from "./answers.js";
import { Refusal } from "./types.js";

/** Twice the largest vendor limit. */
const MAX_BYTES = 64 * 1024 * 1024;

export async function readBytes(request: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size <= MAX_BYTES) chunks.push(chunk);
  }
  if (size > MAX_BYTES) throw new Refusal(413, `The mock takes bodies of up to ${MAX_BYTES} bytes`);
  return Buffer.concat(chunks);
}

export async function readBody(bytes: Buffer, headers: IncomingHttpHeaders): Promise<JsonObject> {
  try {
    const body = await decoded(bytes, headers["content-encoding"]);
    const type = headers["content-type"];
    const text = type?.startsWith("multipart/") ? await requestPart(body, type) : new TextDecoder().decode(body);
    return objectAt(parsed(text), "the body");
  } catch (error) {
    // A parser's message quotes the body.
    throw new Refusal(400, error instanceof SyntaxError ? "the body is not JSON" : messageOf(error));
  }
}

async function requestPart(body: Uint8Array, type: string): Promise<string> {
  const part = (await new Response(body, { headers: { "content-type": type } }).formData()).get("request") ?? "";
  return typeof part === "string" ? part : part.text();
}

async function decoded(bytes: Buffer, coding = "identity"): Promise<Uint8Array> {
  if (coding === "identity") return bytes;
  if (coding !== "zstd")
    return (coding === "br" ? brotliDecompressSync : unzipSync)(bytes, { maxOutputLength: MAX_BYTES });
  const decoder = new (await import("zstddec")).ZSTDDecoder();
  await decoder.init();
  return decoder.decode(bytes, MAX_BYTES);
}

/** Vendors whose servers are in Python take NaN and Infinity, as its JSON does. */
function parsed(text: string): JsonObject {
  try {
    return JSON.parse(text);
  } catch {
    return JSON.parse(text.replace(/(?<=[:,[]\s*)(NaN|-?Infinity)\b/g, "null"));
  }
}
