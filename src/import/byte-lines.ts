import { createReadStream } from "node:fs";
import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { messageOf, UserError } from "../errors.js";

const LINE_FEED = 0x0a;

export interface ByteLine {
  number: number;
  /** Absent if the line was past the limit. */
  bytes?: Buffer;
}

/** A file's lines, of which none is held past `maxBytes`. `-` is standard input. */
export async function* byteLinesOf(file: string, maxBytes: number): AsyncGenerator<ByteLine> {
  let parts: Buffer[] = [];
  let size = 0;
  let number = 0;
  const add = (part: Buffer): void => {
    size += part.length;
    if (size <= maxBytes) parts.push(part);
  };
  const take = (): ByteLine => {
    const bytes = size <= maxBytes ? Buffer.concat(parts) : undefined;
    [parts, size] = [[], 0];
    return { number: ++number, bytes };
  };
  try {
    for await (const chunk of open(file) as AsyncIterable<Buffer>) {
      let start = 0;
      for (let end = chunk.indexOf(LINE_FEED); end !== -1; start = end + 1, end = chunk.indexOf(LINE_FEED, start)) {
        add(chunk.subarray(start, end));
        yield take();
      }
      add(chunk.subarray(start));
    }
  } catch (error) {
    throw new UserError(`cannot read the file: ${messageOf(error)}`);
  }
  yield take();
}

function open(file: string): Readable {
  if (file === "-") return process.stdin;
  return /\.gz$/i.test(file) ? pipeline(createReadStream(file), createGunzip(), () => {}) : createReadStream(file);
}
