import type { Context } from "hono";
import type { AdminEnv } from "../api/auth.js";
import { ApiError } from "../api/errors.js";
import type { Key } from "../config/types.js";

export const CHANGE_KEY_PATH = "/change-key";

export function changeKeyLink(key: Key | undefined, returnTo: string): string {
  return `${CHANGE_KEY_PATH}?${new URLSearchParams({ from: key?.name ?? "", to: returnTo })}`;
}

/** A browser forgets a password only when it is refused. So this refuses the key in use, and lets any other through. */
export function changeKey(context: Context<AdminEnv>): Response {
  const { from, to = "/" } = context.req.query();
  const key = context.get("key");
  if (key && key.name === from)
    throw new ApiError(401, "bad_key", `the key "${from}" is the one in use: give another to change it`);
  const { pathname, search } = URL.parse(to, context.req.url) ?? { pathname: "/", search: "" };
  // Two slashes would name another site.
  return context.redirect(pathname.replace(/^\/*/, "/") + search);
}
