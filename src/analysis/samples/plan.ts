import type { StatisticRow } from "../statistics.js";

type Test = StatisticRow<"threshold_tests">;

/** One decision of the random order. */
export type Drawn = {
  place: number;
  probability: number;
  answer_index: number;
  is_asked: boolean;
  is_open: boolean;
  is_labelled: boolean;
};

/** To lengthen the sample of one threshold by so many labels. */
interface Want {
  threshold: number;
  answer_index: number | null;
  labels: number;
}

export interface Plan {
  places: number[];
  /** A longer order would have given a better plan. */
  ranOut: boolean;
}

/** The part of a draw that falls below the threshold, so that accuracy and each class's fate can be estimated too. */
const SHARE_BELOW = 0.1;
const LEAST_PLAIN_LABELS = 20;
const FINAL_PLAIN_LABELS = 200;
const MOST_LABELS_AHEAD = 5000;

/** Which decisions to ask about next: with a limit's tests, those that help it most; else simply the next. */
export function planDraw(order: Drawn[], size: number, tests?: Test[]): Plan {
  const places = new Set<number>();
  let ranOut = false;
  const wants = tests ? wantsOf(tests, order, size) : [plain(Number.POSITIVE_INFINITY)];
  for (const { threshold, answer_index, labels } of wants) {
    const reached = order.filter(
      (drawn) => drawn.probability >= threshold && drawn.answer_index === (answer_index ?? drawn.answer_index),
    );
    const next = reached.slice(sampled(reached)).slice(0, labels);
    for (const { place, is_asked, is_labelled } of next) {
      if (!is_asked && !is_labelled) places.add(place);
      if (places.size === size) return { places: [...places], ranOut };
    }
    ranOut ||= next.length < labels;
  }
  return { places: [...places], ranOut };
}

function plain(labels: number): Want {
  return { threshold: 0, answer_index: null, labels: Math.max(0, Math.ceil(labels)) };
}

/** The length of the start that people have been through. */
function sampled(order: Drawn[]): number {
  const firstOpen = order.findIndex((drawn) => drawn.is_open);
  return firstOpen < 0 ? order.length : firstOpen;
}

function wantsOf(tests: Test[], order: Drawn[], size: number): Want[] {
  const tooLoose = new Set(tests.filter((test) => test.overruled_by === "limit_too_loose").map((test) => test.answer));
  const starts = tests
    .filter((test) => test.is_next && !tooLoose.has(test.answer))
    .sort((one, other) => (one.labelled ?? 0) - (other.labelled ?? 0));
  const asked = order.filter((drawn) => drawn.is_asked).length + size;
  const below = 1 - starts.reduce((sum, test) => sum + (test.automated_share ?? 0), 0);
  const depth =
    starts.length === 0
      ? FINAL_PLAIN_LABELS
      : Math.max(LEAST_PLAIN_LABELS, (SHARE_BELOW * asked) / Math.max(below, SHARE_BELOW));
  const toSettleLooseness = Math.max(...tests.map((test) => test.plain_labels ?? 0));
  const ahead = starts
    .flatMap((start) => chainFrom(start, tests).map((test, step) => ({ test, step })))
    .sort((one, other) => one.step - other.step)
    .map(({ test }) => ({
      threshold: test.threshold ?? 0,
      answer_index: test.answer_index,
      labels: test.more_labels ?? 0,
    }));
  return [
    plain(Math.max(depth - sampled(order), toSettleLooseness)),
    ...ahead,
    // The forecast is hopeful, so a large draw also allows for twice the labels.
    ...ahead.map((want) => ({ ...want, labels: 2 * want.labels })),
  ];
}

/** A threshold, and the lower ones that will be tested once it is proven. */
function chainFrom(start: Test, tests: Test[]): Test[] {
  const lower = tests.slice(tests.indexOf(start) + 1).filter((test) => test.answer === start.answer);
  const end = lower.findIndex(({ more_labels }) => more_labels === null || more_labels > MOST_LABELS_AHEAD);
  return [start, ...(end < 0 ? lower : lower.slice(0, end))];
}
