import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import { messageOf } from "../errors.js";
import { decodeBody } from "../formats/body/decode.js";
import { isMultipart, requestPart } from "../formats/body/multipart.js";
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
    const decoded = await decodeBody(bytes, headers["content-encoding"], MAX_BYTES);
    const contentType = headers["content-type"];
    const json = isMultipart(contentType) ? (await requestPart(decoded, contentType)).json : decoded;
    return objectAt(JSON.parse(new TextDecoder().decode(json)), "the body");
  } catch (error) {
    // A parser's message quotes the body.
    throw new Refusal(400, error instanceof SyntaxError ? "the body is not JSON" : messageOf(error));
  }
}
