// The simulations of docs/statistics.md. The tests run them briefly, and bench/statistics at length.
import { existsSync, readFileSync } from "node:fs";
import { seeded } from "../sql/calls.js";
import { balanced, byNoul, labelFor, shuffled } from "./world.js";

export const LIMIT = 0.05;

/** Only the highest threshold meets the limit; the next ones miss it narrowly, which is where a bound is tried hardest. */
export const TRAP = balanced([
  [1, 2400, 36],
  [0.98, 1200, 148],
  [0.95, 800, 42],
  [0.9, 600, 34],
  [0.7, 1000, 300],
]);

const some = (decisions, count, random) => shuffled(decisions, random).slice(0, count);
const unsure = ({ decisions }, random) =>
  some(
    decisions.filter((one) => one.probability < 0.9),
    300,
    random,
  );
const confident = ({ decisions }, random) =>
  some(
    decisions.filter((one) => one.probability === 1),
    600,
    random,
  );
const complaints = ({ decisions }, random) =>
  some(
    decisions.filter((one) => one.wrong),
    150,
    random,
  );

/** Each labels a world in its own way. */
export const HABITS = {
  "a random sample": (world, random) => world.label(some(world.decisions, 600, random), { source: "random" }),
  "draws for the limit": (world) => labelFor(world, LIMIT, 600, 200),
  "only unsure cases": (world, random) => world.label(unsure(world, random)),
  "only confident cases": (world, random) => world.label(confident(world, random)),
  "only complaints": (world, random) => world.label(complaints(world, random)),
  async "those three and a draw"(world, random) {
    await world.label([unsure, confident, complaints].flatMap((pick) => pick(world, random)));
    await labelFor(world, LIMIT, 600, 300);
  },
  async "skipping most hard cases"(world, random) {
    await world.label((await world.draw(600, { max_error: LIMIT })).filter(({ wrong }) => !wrong || random() < 0.2));
  },
  async "labels that come late or never"(world, random) {
    const never = new Set(
      some(
        world.decisions.filter((one) => one.wrong),
        100,
        random,
      ),
    );
    for (let round = 0; round < 4; round++) {
      const drawn = await world.draw(200, { max_error: LIMIT });
      await world.label(drawn.filter((one) => !never.has(one) && (round === 3 || random() < (one.wrong ? 0.3 : 0.7))));
    }
  },
  async "other limits tried first"(world) {
    for (const limit of [0.01, 0.1, LIMIT]) await labelFor(world, limit, 200, 200);
  },
  async "a draw imported as random"(world) {
    await world.label(await world.draw(300, { max_error: LIMIT }), { source: "random" });
  },
};

/** What the recommended threshold really does after each run of `label`. */
export async function runsOf(world, max_error, runs, label) {
  const results = [];
  for (let run = 0; run < runs; run++) {
    await world.startAfresh(run + 1);
    await label(world, seeded(run + 1));
    const { verdict, threshold } = await world.best(max_error);
    const { share, error } = verdict === "found" ? world.truthAt(threshold) : { share: 0, error: 0 };
    results.push({ verdict, share, broke: error > max_error });
  }
  const mean = (pick) => results.reduce((sum, result) => sum + Number(pick(result)), 0) / runs;
  return {
    automated: mean(({ share }) => share),
    found: mean(({ verdict }) => verdict === "found"),
    broke: mean(({ broke }) => broke),
    verdicts: new Set(results.map(({ verdict }) => verdict)),
  };
}

/**
 * The share of runs in which someone who looks after every label ever sees a threshold proven, though every
 * decision is wrong at `error`. Evidence only rises between errors, so looking just before each one misses nothing.
 */
export async function passesWhenPeeking(db, { error, max_error, runs, labels }) {
  const BINS = [26, 22, 18];
  let passes = 0;
  for (let run = 0; run < runs; run++) {
    const random = seeded(1000 + run);
    const drawn = Array.from({ length: labels }, () => [BINS[Math.floor(random() * 3)], Number(random() < error)]);
    const [{ passed }] = await db.transaction((tx) =>
      tx.execute(`
        with drawn as materialized (
          select place, wrong, row(place, bin, 0, 1, wrong, 0)::tested_labels as label
          from unnest('{${drawn.map(([bin]) => bin)}}'::integer[], '{${drawn.map(([, wrong]) => wrong)}}'::integer[])
            with ordinality as d (bin, wrong, place)
        )
        select exists (
          select from (select array_agg(label order by place) as sample from drawn) s, drawn look,
            search_thresholds(${BINS.map((bin) => `1000 * one_in(${bin})`).join(" + ")}, sample[:look.place - wrong], ${max_error}, 0.05)
          where (wrong = 1 or look.place = ${labels}) and verdict = 'found'
        ) as passed`),
    );
    passes += Number(passed);
  }
  return passes / runs;
}

/** For each run, the label at which the alarm first sounds, or null. `stretches` are `[labels, error rate]`. */
export async function firstAlarms(db, max_error, stretches, runs) {
  const places = [];
  for (let run = 0; run < runs; run++) {
    const random = seeded(5000 + run);
    const wrong = stretches.flatMap(([labels, error]) =>
      Array.from({ length: labels }, () => (random() < error ? "t" : "f")),
    );
    const [row] = await db.transaction((tx) =>
      tx.execute(`select first_alarm from watch_errors('{${wrong}}', ${max_error})`),
    );
    places.push(row.first_alarm);
  }
  return places;
}

export function median(values) {
  return values.map((value) => value ?? Number.POSITIVE_INFINITY).sort((one, other) => one - other)[values.length >> 1];
}

/** Real models' curves, with the share in per cent that each should automate from so many labels. */
export const CURVES = [
  { name: "jev-clinc150", max_error: 0.05, labels: 300, target: 62 },
  { name: "jev-clinc150", max_error: 0.03, labels: 1000, target: 46 },
  { name: "imdb-sentiment", max_error: 0.05, labels: 600, target: 60 },
  { name: "cifar10", max_error: 0.02, labels: 600, target: 39 },
  { name: "20news", max_error: 0.02, labels: 600, target: 45 },
  { name: "census-employment", max_error: 0.05, labels: 300, target: 30 },
];

/** From a CSV of `p_true,decisions,true` or `probability,decisions,wrong`. Undefined if the file is absent. */
export function readCurve(folder, name) {
  const file = `${folder}/${name}.csv`;
  if (!existsSync(file)) return undefined;
  const [header, ...lines] = readFileSync(file, "utf8").trim().split("\n");
  const rows = lines.map((line) => line.split(",").map(Number));
  if (header.startsWith("p_true")) return byNoul(rows);
  return rows.flatMap(([probability, count, wrong]) =>
    Array.from({ length: count }, (_, index) => {
      const answer = index % OPTIONS.length;
      const probabilities = OPTIONS.map((_, option) =>
        option === answer ? probability : (1 - probability) / (OPTIONS.length - 1),
      );
      return { options: OPTIONS, probabilities, truth: OPTIONS[(answer + Number(index < wrong)) % OPTIONS.length] };
    }),
  );
}

export const OPTIONS = [..."abcdefgh"];
