import busboy from "busboy";
import { UnreadableBody } from "../unrecorded.js";

export interface RequestPart {
  /** The part named `request`, if there is one. */
  json?: Uint8Array;
  /** Whether any other part is a file. */
  hasFile: boolean;
}

export function isMultipart(contentType: string | undefined): contentType is string {
  return contentType !== undefined && /^multipart\/form-data/i.test(contentType);
}

/** Finds the `request` part, which clients send with or without a filename, and discards the rest. */
export async function requestPart(bytes: Uint8Array, contentType: string): Promise<RequestPart> {
  let chunks: Buffer[] | undefined;
  let hasFile = false;
  try {
    await new Promise((resolve, reject) => {
      busboy({ headers: { "content-type": contentType }, limits: { fieldSize: Number.POSITIVE_INFINITY } })
        .on("field", (name, value) => {
          if (name === "request") chunks ??= [Buffer.from(value)];
        })
        .on("file", (name, file) => {
          file.on("error", reject);
          if (name === "request" && !chunks) {
            const collected: Buffer[] = [];
            chunks = collected;
            file.on("data", (chunk: Buffer) => collected.push(chunk));
          } else {
            hasFile = true;
            file.resume();
          }
        })
        .on("error", reject)
        .on("close", resolve)
        .end(bytes);
    });
  } catch {
    throw new UnreadableBody("bad_multipart", "the multipart body is malformed or lacks its boundary");
  }
  return { json: chunks && Buffer.concat(chunks), hasFile };
}
