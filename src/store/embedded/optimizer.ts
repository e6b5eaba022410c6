// V8 takes up to 600 MiB to optimize one of Postgres's largest functions, and gains little by it. See adr/0024.
import { setFlagsFromString } from "node:v8";
import { sharedMemory } from "./interrupt.js";

type Exports = Record<string, ((...pointers: number[]) => void) | undefined>;

declare const WebAssembly: { instantiate(module: object, imports: object): Promise<{ exports: Exports }> };

const LARGEST = ["raw_parser", "standard_ProcessUtility", "outNode", "nodeRead", "copyObjectImpl"];
const BAD_POINTER = -1;

/**
 * V8 compiles a function at its first call, for every instance of the module, and never optimizes one that it compiled
 * while the filter named another. So each is called once, in a spare instance, where it traps at once.
 */
export async function keepLargestFromOptimizer(postgres: object): Promise<void> {
  const stubs = new Proxy({}, { get: (_, name) => (name === "memory" ? sharedMemory() : () => 0) });
  const { exports } = await WebAssembly.instantiate(postgres, { env: stubs, wasi_snapshot_preview1: stubs });
  setFlagsFromString("--wasm-tier-up-filter=0");
  for (const name of LARGEST) {
    try {
      exports[name]?.(BAD_POINTER, BAD_POINTER);
    } catch {
      // The trap.
    }
  }
  setFlagsFromString("--wasm-tier-up-filter=-1");
}
