/** Taking in a summary of 60,000 questions would hold the proxy's thread for a fifth of a second, so it comes in slices. */

import { setImmediate as nextTurn } from "node:timers/promises";
import { deserialize, serialize } from "node:v8";
import type { JobResult } from "./job.js";

const ITEMS_A_SLICE = 2000;

export interface SlicedResult {
  /** With only the first slice in each of its lists. */
  result: JobResult;
  /** The other slices of each list. */
  rests: Uint8Array[][];
}

export function sliced(result: JobResult): SlicedResult {
  const rests = listsIn(result).map((list) => {
    const slices: Uint8Array[] = [];
    while (list.length > ITEMS_A_SLICE) slices.push(serialize(list.splice(ITEMS_A_SLICE, ITEMS_A_SLICE)));
    return slices;
  });
  return { result, rests };
}

export async function rejoined({ result, rests }: SlicedResult): Promise<JobResult> {
  for (const [index, list] of listsIn(result).entries()) {
    for (const slice of rests[index] ?? []) {
      await nextTurn();
      list.push(...deserialize(slice));
    }
  }
  return result;
}

function listsIn(value: unknown): unknown[][] {
  if (Array.isArray(value)) return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(listsIn) : [];
}
