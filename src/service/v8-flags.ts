import { setFlagsFromString } from "node:v8";

/** A call's garbage dies young, so a young collection is over in less time than waking threads to share it takes. */
export function collectYoungGarbageAlone(): void {
  setFlagsFromString("--no-parallel-scavenge");
  setFlagsFromString("--no-concurrent-array-buffer-sweeping");
}
