import { oneOfIn, type Query } from "./parameters.js";

const HOUR_MS = 3_600_000;
/** Where the SQL functions start counting steps. */
const STEP_ORIGIN_MS = Date.UTC(2001, 0, 1);

const PERIODS = [
  { name: "24h", stepHours: 1, steps: 24 },
  { name: "7d", stepHours: 4, steps: 42 },
  { name: "30d", stepHours: 24, steps: 30 },
  { name: "1y", stepHours: 168, steps: 52 },
];
export const PERIOD_NAMES = PERIODS.map(({ name }) => name);
const DEFAULT_PERIOD = "7d";
export const LONGEST_PERIOD = "1y";

/** Whole steps, of which the last is the one now under way. */
export interface Period {
  name: string;
  since: Date;
  /** A Postgres interval. */
  step: string;
  stepMs: number;
  /** When each step starts. */
  starts: number[];
}

export function periodIn(query: Query): Period {
  return periodNamed(oneOfIn(query, "period", PERIOD_NAMES) ?? DEFAULT_PERIOD);
}

/** The shortest period that reaches back to a moment, if any does. */
export function periodReaching(moment: Date): Period | undefined {
  return PERIOD_NAMES.map(periodNamed).find(({ since }) => since <= moment);
}

function periodNamed(name: string): Period {
  const period = PERIODS.find((known) => known.name === name) as (typeof PERIODS)[number];
  const stepMs = period.stepHours * HOUR_MS;
  const first = STEP_ORIGIN_MS + (Math.floor((Date.now() - STEP_ORIGIN_MS) / stepMs) - period.steps + 1) * stepMs;
  const starts = Array.from({ length: period.steps }, (_, index) => first + index * stepMs);
  return { name, since: new Date(first), step: `${period.stepHours} hours`, stepMs, starts };
}
