import type { Database } from "../../src/store/connection/database.js";
import { labeller } from "../../test/comparison/simulation.js";

const RUNS = 10_000;
const MAX_LABELS = 2000;

/** For models that disagree on a tenth of decisions: the labels that a verdict takes, and how often one is wrong. */
export async function* comparisons(database: Database): AsyncGenerator<Record<string, string | number>> {
  const rows = (query: string): Promise<object[]> => database.transaction((tx) => tx.execute(query), { timeoutMs: 0 });
  const simulate = await labeller(rows, MAX_LABELS);
  const labels = (median: number): string | number => (Number.isFinite(median) ? median : "no verdict");
  for (const difference of [0.03, 0, -0.01, -0.0101, -0.03]) {
    const drawn = simulate({ difference, runs: RUNS });
    const plain = simulate({ difference, runs: RUNS, plainSample: true });
    const isDear = Number.isFinite(drawn.medianLabels) && drawn.medianLabels > plain.medianLabels / 5;
    yield {
      "difference, points": (100 * difference).toFixed(2),
      "median labels of disagreements": labels(drawn.medianLabels),
      "of a plain sample": labels(plain.medianLabels),
      "runs ever wrong": `${(100 * drawn.wrongShare).toFixed(1)}%`,
      verdict: drawn.wrongShare > 0.05 || isDear ? "missed" : "",
    };
  }
}
