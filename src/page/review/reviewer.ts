import { randomUUID } from "node:crypto";
import type { Context } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { isUuid } from "../parameters.js";

const COOKIE = "decilog_reviewer";

/** Tells one browser from another, so that each has an item of its own. It grants nothing: a team may share one key. */
export function reviewerOf(context: Context): string {
  const known = getCookie(context, COOKIE);
  if (known && isUuid(known)) return known;
  const reviewer = randomUUID();
  setCookie(context, COOKIE, reviewer, { path: "/review", httpOnly: true, sameSite: "Lax" });
  return reviewer;
}
