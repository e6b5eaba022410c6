import type { StatisticRow } from "../statistics.js";

/** How the search for one limit stands. */
type Search = StatisticRow<"best_thresholds">;

/** One decision of the random order. */
export type Drawn = {
  place: number;
  probability: number;
  answer_index: number;
  is_asked: boolean;
  is_open: boolean;
  is_labelled: boolean;
};

/** So many more labels of the decisions that a threshold would automate, for all answers (null) or for one. */
interface Want {
  threshold: number;
  answer_index: number | null;
  labels: number;
}

export interface Plan {
  places: number[];
  /** A longer order would have given a better plan. */
  ranOut: boolean;
  /** How far the order goes beyond the last decision that was asked about before. */
  reserve: number;
}

/** The part of the labels that falls below the threshold, so that accuracy and each class's fate are known too. */
const SHARE_BELOW = 0.1;
const LEAST_LABELS = 20;
const FINAL_PLAIN_LABELS = 200;

/** Which decisions to ask about next: those that help the searches most, or without any simply the next. */
export function planDraw(order: Drawn[], size: number, searches?: Search[]): Plan {
  const places = new Set<number>();
  let ranOut = false;
  for (const { threshold, answer_index, labels } of searches ? wantsOf(searches, order, size) : [plain(Infinity)]) {
    const reached = order.filter(
      (drawn) => drawn.probability >= threshold && (answer_index === null || drawn.answer_index === answer_index),
    );
    const next = reached.slice(sampled(reached)).slice(0, labels);
    for (const { place, is_asked, is_labelled } of next) {
      if (!is_asked && !is_labelled && places.size < size) places.add(place);
    }
    ranOut ||= next.length < labels && places.size < size;
  }
  return { places: [...places], ranOut, reserve: order.length - 1 - order.findLastIndex((drawn) => drawn.is_asked) };
}

function plain(labels: number): Want {
  return { threshold: 0, answer_index: null, labels: Math.max(0, Math.ceil(labels)) };
}

/** The length of the start that people have been through. */
function sampled(order: Drawn[]): number {
  const firstOpen = order.findIndex((drawn) => drawn.is_open);
  return firstOpen < 0 ? order.length : firstOpen;
}

function wantsOf(searches: Search[], order: Drawn[], size: number): Want[] {
  const due = searches
    .flatMap(({ verdict, answer_index, next_threshold: threshold, next_labels, next_share }) => {
      if (threshold === null || verdict === "limit_too_loose") return [];
      const labels = Math.max(next_labels ?? 0, LEAST_LABELS);
      return { threshold, answer_index, labels, share: next_share ?? 0, isProven: verdict === "found" };
    })
    // An answer that has no threshold yet goes before one that could have a lower.
    .sort((one, other) => Number(one.isProven) - Number(other.isProven) || one.labels - other.labels);
  const toSettleLooseness = Math.max(...searches.map((search) => search.plain_labels ?? 0));
  return [plain(Math.max(plainLabels(due, order, size) - sampled(order), toSettleLooseness)), ...due];
}

/** How far into the order every decision is to be labelled, whatever its probability. */
function plainLabels(due: { labels: number; share: number }[], order: Drawn[], size: number): number {
  if (due.length === 0) return FINAL_PLAIN_LABELS;
  const given = order.filter((drawn) => drawn.is_asked && !drawn.is_open).length;
  const wanted = due.reduce((sum, { labels }) => sum + labels, 0);
  const below = due.reduce((rest, { share }) => rest - share, 1);
  return Math.max(LEAST_LABELS, (SHARE_BELOW * (given + Math.min(wanted, size))) / Math.max(below, SHARE_BELOW));
}
