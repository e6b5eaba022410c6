import { setTimeout as sleep } from "node:timers/promises";

const DAY_MS = 86_400_000;
const MARGIN_MS = 60_000;

/** Budgets start anew each day and upkeep each week, so a test that counts either waits out a day's last minute. */
export async function clearOfMidnight() {
  const leftMs = DAY_MS - (Date.now() % DAY_MS);
  if (leftMs < MARGIN_MS) await sleep(leftMs + 100);
}
