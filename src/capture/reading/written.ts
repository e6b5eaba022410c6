import type { Writable } from "node:stream";
import type { Hold } from "../../proxy/tap.js";

/** Writes to a stream. Gives a promise if the stream has not yet dealt with the bytes. */
export function written(stream: Writable, bytes: Buffer): Hold {
  if (stream.destroyed) return undefined;
  const done = new Promise<void>((resolve) => {
    // A stream that fails may never call back.
    const settle = (): void => {
      stream.off("close", settle);
      resolve();
    };
    stream.setMaxListeners(0).on("close", settle).write(bytes, settle);
  });
  return stream.writableLength > 0 ? done : undefined;
}
