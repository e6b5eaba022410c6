import { closedLoop } from "./load.js";
import { cpuMicroseconds } from "./processes.js";

/** Runs `load`, which gives its number of calls, and counts CPU until the last of their rows is stored. */
export async function measure(contender, shape, load) {
  const pids = [contender.pid, contender.databasePid];
  const before = pids.map(cpuMicroseconds);
  const result = await load();
  contender.expectedRows += result.calls * shape.rows;
  await contender.drained?.();
  const [cpu, databaseCpu] = pids.map((pid, index) => (cpuMicroseconds(pid) - before[index]) / result.calls);
  return { ...result, perSecond: result.calls / result.seconds, cpu, databaseCpu };
}

function requestsFor(contender, shape) {
  // Making a large body takes longer than a round.
  contender.prepared ??= new Map();
  if (!contender.prepared.has(shape)) contender.prepared.set(shape, contender.requests(shape));
  return contender.prepared.get(shape);
}

function flatOut(contender, shape, limits) {
  return closedLoop(contender.port, requestsFor(contender, shape), { connections: shape.connections, ...limits });
}

export function saturate(contender, shape, limits) {
  return measure(contender, shape, () => flatOut(contender, shape, limits));
}

export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)];
}

/** The median over the rounds, and then their range. */
export function spread(values, format = whole) {
  if (values.length === 0) return "";
  const [least, most] = [Math.min(...values), Math.max(...values)].map(format);
  return least === most ? least : `${format(percentile(values, 0.5))} (${least}–${most})`;
}

export const valuesOf = (runs = [], field = "cpu") => runs.map((run) => run[field]);

/** Round by round, so that a slow spell of the machine cancels out. Empty if either did not run. */
export function ratios(runs, baseRuns, field = "cpu") {
  return runs && baseRuns ? runs.map((run, round) => run[field] / baseRuns[round][field]) : [];
}

/** Takes the contenders in turn, round after round, so that a slow spell of the machine falls on all of them. */
export async function interleaved(contenders, rounds, run) {
  const runs = new Map(contenders.map((contender) => [contender, []]));
  for (let round = 0; round < rounds; round++) {
    for (const contender of contenders) runs.get(contender).push(await run(contender));
  }
  return runs;
}

/** A warm-up, and then interleaved rounds flat out. Gives each contender's rounds by its name. */
export async function race(contenders, shape, { warmUp, seconds, rounds }) {
  for (const contender of contenders) {
    const { calls } = await flatOut(contender, shape, { seconds: warmUp });
    contender.expectedRows += calls * shape.rows;
  }
  await Promise.all(contenders.map((contender) => contender.drained?.()));
  const runs = await interleaved(contenders, rounds, (contender) => saturate(contender, shape, { seconds }));
  return Object.fromEntries([...runs].map(([{ name }, own]) => [name, own]));
}

/** Rows stored beside rows expected. A difference fails the benchmark. */
export async function rowsOf(contender) {
  if (!contender.storedRows) return "";
  const stored = await contender.storedRows();
  if (stored !== contender.expectedRows) process.exitCode = 1;
  return `${whole(stored)} / ${whole(contender.expectedRows)}`;
}

export const whole = (value) => Math.round(value).toLocaleString("en-US");
export const times = (value) => value.toFixed(value < 10 ? 2 : 1);

export function printTable(title, header, rows) {
  const line = (cells) => `| ${cells.join(" | ")} |`;
  console.log([`\n${title}\n`, line(header), `|${"---|".repeat(header.length)}`, ...rows.map(line)].join("\n"));
}

/** Starts contenders, runs `work` with those that exist, and stops them. */
export async function using(starting, work) {
  const contenders = (await Promise.all(starting)).filter(Boolean);
  try {
    return await work(contenders);
  } finally {
    await Promise.all(contenders.map((contender) => contender.stop()));
  }
}
