import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

const COLLECT_EVERY_BYTES = 2 * 1024 * 1024;

/**
 * Gives the function that is told of each chunk of an upload.
 *
 * Forwarded chunks are garbage that takes little heap, so V8 lets tens of megabytes of them pile up. A young collection
 * now and then frees them (ADR 12).
 */
export function spentChunkCollector(): (bytes: number) => void {
  let collect: ((options: { type: "minor" }) => void) | undefined;
  let spentBytes = 0;
  return (bytes) => {
    spentBytes += bytes;
    if (spentBytes < COLLECT_EVERY_BYTES) return;
    spentBytes = 0;
    if (!collect) setFlagsFromString("--expose-gc");
    collect ??= runInNewContext("gc");
    collect?.({ type: "minor" });
  };
}
