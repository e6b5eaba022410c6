import { setTimeout as sleep } from "node:timers/promises";

const WEEK_MS = 7 * 86_400_000;
const A_MONDAY = Date.UTC(2001, 0, 1);
const MARGIN_MS = 60_000;

/** Upkeep falls due again when a week begins, so a test that counts upkeeps waits out a week's last minute. */
export async function clearOfWeeksEnd() {
  const leftMs = WEEK_MS - ((Date.now() - A_MONDAY) % WEEK_MS);
  if (leftMs < MARGIN_MS) await sleep(leftMs + 100);
}
