import type { Database } from "../../src/store/connection/database.js";
import { choice, noul } from "../../test/sql/calls.js";
import {
  CURVES,
  firstAlarms,
  HABITS,
  LIMIT,
  median,
  OPTIONS,
  passesWhenPeeking,
  readCurve,
  runsOf,
  TRAP,
} from "../../test/thresholds/simulations.js";
import { labelFor, record } from "../../test/thresholds/world.js";

interface Settings {
  runs: number;
  row: string;
  folder: string;
  batch: number;
}

type Rows = AsyncGenerator<Record<string, string | number> & { verdict: string }>;

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;
const unless = (isMet: boolean): string => (isMet ? "" : "MISSED");

export async function* habits(database: Database, { runs, row }: Settings): Rows {
  const world = await record(database, TRAP, { question: noul("habits") });
  for (const [habit, label] of Object.entries(HABITS)) {
    if (!habit.includes(row)) continue;
    const { found, broke } = await runsOf(world, LIMIT, runs, label);
    yield { habit, runs, found: percent(found), "broke the limit": percent(broke), verdict: unless(broke <= 0.05) };
  }
  const habit = "looking after every label";
  if (!habit.includes(row)) return;
  const peeks = { error: LIMIT * 1.01, max_error: LIMIT, runs: 5 * runs, labels: 600 };
  const broke = await passesWhenPeeking(database, peeks);
  yield {
    habit,
    runs: peeks.runs,
    found: percent(broke),
    "broke the limit": percent(broke),
    verdict: unless(broke <= 0.05),
  };
}

export async function* curves(database: Database, { runs, row, folder, batch }: Settings): Rows {
  for (const [index, { name, max_error, labels, target }] of CURVES.entries()) {
    if (!`${name} ${labels}`.includes(row)) continue;
    const items = readCurve(folder, name);
    if (!items) {
      console.error(`Skipped ${name}: it is not in ${folder}.`);
      continue;
    }
    const asked = `${name}-${"abcdef"[index]}`;
    const question = "options" in items[0] ? choice(asked, OPTIONS) : noul(asked);
    const world = await record(database, items, { question, seed: 10 + index });
    await database.transaction((tx) => tx.execute("analyze"), { timeoutMs: 0 });
    const { automated, broke } = await runsOf(world, max_error, runs, () => labelFor(world, max_error, labels, batch));
    yield {
      curve: name,
      limit: percent(max_error),
      labels,
      automated: percent(automated),
      target: `${target}%`,
      "broke the limit": percent(broke),
      verdict: unless(100 * automated >= target - 5 && broke <= 0.05),
    };
  }
}

export async function* alarms(database: Database, { runs }: Settings): Rows {
  for (const limit of [0.005, 0.02, 0.2]) {
    const places = await firstAlarms(database, limit, [[10_000, limit / 2]], 2 * runs);
    const share = places.filter((place) => place !== null).length / places.length;
    yield {
      limit: percent(limit),
      error: "half the limit for 10,000 labels",
      result: `${percent(share)} alarm`,
      verdict: unless(share < 0.05),
    };
  }
  for (const good of [0, 5000]) {
    const places = await firstAlarms(
      database,
      0.02,
      [
        [good, 0.01],
        [1000, 0.06],
      ],
      2 * runs,
    );
    const delay = median(places) - good;
    yield {
      limit: "2.0%",
      error: `6% after ${good} labels at 1%`,
      result: `median ${delay} labels`,
      verdict: unless(delay <= 200),
    };
  }
}
