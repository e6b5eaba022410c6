import { beforeAll, expect, test } from "vitest";
import { useDatabase } from "../sql/databases.js";
import { labeller } from "./simulation.js";

const database = useDatabase(undefined, { keep: true });
let simulate;

beforeAll(async () => {
  simulate = await labeller(database.rows, 500);
});

test.each([0.03, -0.03])("a difference of %s needs under a fifth of a plain sample's labels", (difference) => {
  const drawn = simulate({ difference, runs: 400 });
  const plain = simulate({ difference, runs: 400, plainSample: true });
  expect(plain.medianLabels).toBeLessThan(5000);
  expect(drawn.medianLabels).toBeLessThan(plain.medianLabels / 5);
});

test.each([0, -0.01, -0.0101, -0.005, 0.03, -0.03])(
  "with a difference of %s, a look after every label finds a wrong verdict in under 5% of runs",
  (difference) => expect(simulate({ difference, runs: 2000 }).wrongShare).toBeLessThan(0.05),
);

async function verdict(...counts) {
  const [found] = await database.column(`select verdict_of(low, high, 0.01) from difference_bounds(${counts})`);
  return found;
}

test("models that seldom disagree need no labels, but they need enough pairs", async () => {
  expect(await verdict(0, 0, 0, 0, 0, 0)).toBe("needs_labels");
  expect(await verdict(100, 0, 0, 0, 0, 0)).toBe("needs_labels");
  expect(await verdict(700, 0, 0, 0, 0, 0)).toBe("no_worse");
  expect(await verdict(100_000, 500, 0, 0, 0, 0)).toBe("no_worse");
  expect(await verdict(100_000, 1010, 0, 0, 0, 0)).toBe("needs_labels");
});

test("the disagreements that people passed over count against either claim", async () => {
  expect(await verdict(10_000, 1000, 70, 30, 0, 0)).toBe("better");
  expect(await verdict(10_000, 1000, 70, 30, 0, 60)).toBe("needs_labels");
  expect(await verdict(10_000, 1000, 20, 80, 0, 0)).toBe("worse");
  expect(await verdict(10_000, 1000, 20, 80, 0, 60)).toBe("needs_labels");
});

test("the number of labels that it asks for is about enough", async () => {
  expect(await database.column("select labels_to_verdict(10000, 1000, 0, 0, 0, 0, 0.01)")).toEqual([70]);
  expect(await database.column("select labels_to_verdict(10000, 1000, 100, 100, 0, 0, 0.01) >= 300")).toEqual([true]);
  const [more] = await database.column("select labels_to_verdict(10000, 1000, 13, 7, 0, 0, 0.01)");
  expect(await verdict(10_000, 1000, 13 + 0.65 * more, 7 + 0.35 * more, 0, 0)).not.toBe("needs_labels");
  expect(await verdict(10_000, 1000, 13 + 0.2 * more, 7 + 0.11 * more, 0, 0)).toBe("needs_labels");
});
