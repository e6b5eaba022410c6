import type { Action } from "../record/types.js";

export interface Ruling {
  name: string;
  action: Action;
}

/**
 * The value of `X-Decilog-Action`. An app reads it by name and takes a missing pair for `review`. So a ruling becomes
 * `review` where its name stands twice or its pair does not fit, and what is stored is what the app was told.
 */
export function actionHeader(rulings: Ruling[], roomBytes: number): string {
  const byName = new Map<string, Ruling>();
  for (const ruling of rulings) {
    const namesake = byName.get(ruling.name);
    if (namesake) namesake.action = ruling.action = "review";
    else byName.set(ruling.name, ruling);
  }
  const whole = Array.from(byName.values(), pairOf).join(",");
  if (whole.length <= roomBytes) return whole;

  const pairs: string[] = [];
  let bytes = -1;
  for (const ruling of byName.values()) {
    if (ruling.action === "review") continue;
    const pair = pairOf(ruling);
    bytes += pair.length + 1;
    if (bytes <= roomBytes) pairs.push(pair);
    else ruling.action = "review";
  }
  return pairs.join(",");
}

function pairOf({ name, action }: Ruling): string {
  return `${encodeURIComponent(name.toWellFormed())}=${action}`;
}
