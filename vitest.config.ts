import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";
import { PATIENCE_MS } from "./test/support/patience.js";

/** The files that mostly wait go first, so that they do not wait alone at the end. */
class WaitersFirst extends BaseSequencer {
  async sort(files) {
    const waits = ({ moduleId }) => Number(moduleId.includes("faults"));
    return (await super.sort(files)).sort((a, b) => waits(b) - waits(a));
  }
}

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/support/global-setup.ts",
    // Many files spend their time waiting, so even two cores have room for three.
    maxWorkers: Math.max(3, availableParallelism() - 1),
    sequence: { sequencer: WaitersFirst },
    testTimeout: 2 * PATIENCE_MS,
    hookTimeout: 2 * PATIENCE_MS,
    expect: { poll: { timeout: PATIENCE_MS } },
  },
});
