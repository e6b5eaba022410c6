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

/** To lengthen the sample of one threshold by so many labels, while the draw is shorter than `upTo`. */
interface Want {
  threshold: number;
  answer_index: number | null;
  labels: number;
  upTo: number;
}

interface Plan {
  places: number[];
  /** A longer order would have given a better plan. */
  ranOut: boolean;
}

/** The part of the labels that falls below the threshold, so that accuracy and each class's fate are known too. */
const SHARE_BELOW = 0.1;
const LEAST_PLAIN_LABELS = 20;
const FINAL_PLAIN_LABELS = 200;
/** Labels for a threshold whose turn has not come may be wasted, so they only fill a short draw up to this. */
const SHORTEST_DRAW = 50;

/** Which decisions to ask about next: with a limit's tests, those that help it most; else simply the next. */
export function planDraw(order: Drawn[], size: number, tests?: Test[]): Plan {
  const places = new Set<number>();
  let ranOut = false;
  for (const { threshold, answer_index, labels, upTo } of tests
    ? wantsOf(tests, order, size)
    : [plain(Infinity, size)]) {
    const reached = order.filter(
      (drawn) => drawn.probability >= threshold && (answer_index === null || drawn.answer_index === answer_index),
    );
    const next = reached.slice(sampled(reached)).slice(0, labels);
    for (const { place, is_asked, is_labelled } of next) {
      if (!is_asked && !is_labelled && places.size < upTo) places.add(place);
    }
    ranOut ||= next.length < labels && places.size < upTo;
  }
  return { places: [...places], ranOut };
}

function plain(labels: number, upTo: number): Want {
  return { threshold: 0, answer_index: null, labels: Math.max(0, Math.ceil(labels)), upTo };
}

function wantOf({ threshold, answer_index, more_labels }: Test, upTo: number): Want {
  return { threshold: threshold ?? 0, answer_index, labels: more_labels ?? 0, upTo };
}

/** The length of the start that people have been through. */
function sampled(order: Drawn[]): number {
  const firstOpen = order.findIndex((drawn) => drawn.is_open);
  return firstOpen < 0 ? order.length : firstOpen;
}

function wantsOf(tests: Test[], order: Drawn[], size: number): Want[] {
  const tooLoose = new Set(tests.filter((test) => test.overruled_by === "limit_too_loose").map((test) => test.answer));
  const due = tests
    .filter((test) => test.is_next && !tooLoose.has(test.answer))
    .sort((one, other) => (one.labelled ?? 0) - (other.labelled ?? 0));
  const later = due.flatMap((next) =>
    tests.slice(tests.indexOf(next) + 1).filter((test) => test.answer === next.answer),
  );
  const waiting = order.filter((drawn) => drawn.is_asked && drawn.is_open).length;
  const toSettleLooseness = Math.max(...tests.map((test) => test.plain_labels ?? 0));
  return [
    plain(Math.max(plainLabels(due, order, size) - sampled(order), toSettleLooseness), size),
    ...due.map((test) => wantOf(test, size)),
    ...later.map((test) => wantOf(test, Math.min(size, SHORTEST_DRAW - waiting))),
  ];
}

/** How far into the order every decision is to be labelled, whatever its probability. */
function plainLabels(due: Test[], order: Drawn[], size: number): number {
  if (due.length === 0) return FINAL_PLAIN_LABELS;
  const sum = (pick: (test: Test) => number | null): number =>
    due.reduce((total, test) => total + (pick(test) ?? 0), 0);
  const labels =
    order.filter((drawn) => drawn.is_asked && !drawn.is_open).length +
    Math.min(
      size,
      sum((test) => test.more_labels),
    );
  const below = Math.max(1 - sum((test) => test.automated_share), SHARE_BELOW);
  return Math.max(LEAST_PLAIN_LABELS, (SHARE_BELOW * labels) / below);
}
