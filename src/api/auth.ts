import type { HonoRequest, MiddlewareHandler } from "hono";
import { foreignHost } from "../access/host-guard.js";
import { findKey } from "../access/keys.js";
import type { Config, Key, Scope } from "../config/types.js";
import { ApiError } from "./errors.js";

export interface AdminEnv {
  Variables: {
    /** The config in force when the request came. */
    config: Config;
    /** Absent when there are no keys. */
    key: Key | undefined;
    /** The project the caller writes to. */
    project: string;
    /** The projects the caller may read; undefined for all. */
    projects: string[] | undefined;
  };
}

/** Lets in a known key or, where there are none, a loopback or allowed host. */
export function authenticate(currentConfig: () => Config): MiddlewareHandler<AdminEnv> {
  return (context, next) => {
    const config = currentConfig();
    const { req } = context;
    const key = findKey(config, presentedKey(req.header("authorization")));
    if (config.keys.size === 0) {
      const cause = foreignHost({ host: req.header("host"), origin: req.header("origin") }, config.allowedHosts);
      if (cause) throw new ApiError(403, "foreign_host", cause);
    } else if (!key) {
      throw new ApiError(
        401,
        "bad_key",
        "missing or unknown key: send one of `keys` as a Bearer token or a Basic password",
      );
    } else if (isBasic(req.header("authorization")) && req.method !== "GET" && isFromAnotherSite(req)) {
      // A browser that was given a key for the page adds it to any site's form posts.
      throw new ApiError(403, "foreign_host", "a request from another site must send its key as a Bearer token");
    }
    context.set("config", config);
    context.set("key", key);
    context.set("project", (key?.project ?? config.defaultProject).name);
    context.set("projects", key && [key.project.name]);
    return next();
  };
}

export function requireScope(scope: Scope): MiddlewareHandler<AdminEnv> {
  return (context, next) => {
    const key = context.get("key");
    if (key && !key.scopes.has(scope)) {
      throw new ApiError(403, "wrong_scope", `the key "${key.name}" lacks the scope ${scope} (keys[].scopes)`);
    }
    return next();
  };
}

/** Whether a browser sent this for a page of another origin. Another port of the same host is one. */
export function isFromAnotherSite(request: HonoRequest): boolean {
  // Browsers send this header only over HTTPS or to loopback. Unlike Host, no reverse proxy rewrites it.
  const site = request.header("sec-fetch-site");
  if (site !== undefined) return site !== "same-origin" && site !== "none";
  const origin = request.header("origin");
  return origin !== undefined && URL.parse(origin)?.host !== request.header("host");
}

function isBasic(authorization = ""): boolean {
  return /^basic /i.test(authorization);
}

function presentedKey(authorization = ""): string | undefined {
  const credential = /^(?:bearer|basic) +(\S+)$/i.exec(authorization)?.[1];
  if (!credential || !isBasic(authorization)) return credential;
  const userAndPassword = Buffer.from(credential, "base64").toString();
  return userAndPassword.slice(userAndPassword.indexOf(":") + 1);
}
