import type { IncomingMessage } from "node:http";
import { foreignHost } from "../access/host-guard.js";
import { findKey } from "../access/keys.js";
import { presetNamed } from "../config/presets.js";
import type { Config, Key, Upstream } from "../config/types.js";
import { climbsOut } from "./dot-segments.js";
import { OwnError } from "./own-errors.js";
import type { Route } from "./tap.js";

/** Reads `[/p/<key>][/<upstream>]/<vendor path>` and checks access. Nothing in a request can choose an origin. */
export function routeOf(request: IncomingMessage, config: Config): Route | OwnError {
  let rest = request.url as string;
  if (!rest.startsWith("/")) {
    return new OwnError(
      "bad_path",
      "the request target must be a path: set decilog as the base URL, not as HTTP_PROXY",
    );
  }
  let pathKey: string | undefined;
  if (rest.startsWith("/p/")) {
    pathKey = firstSegment(rest.slice(2));
    rest = rest.slice(3 + pathKey.length);
  }
  const key =
    config.keys.size > 0
      ? findKey(config, (request.headers["x-trimset-key"] as string | undefined) || pathKey)
      : undefined;
  const project = key?.project ?? config.defaultProject;

  const segment = firstSegment(rest);
  let upstream = config.upstreams.get(segment);
  // One vendor's credential must never reach another, so a vendor's name is never taken for part of a path.
  const vendor = upstream ? undefined : presetNamed(segment.toLowerCase());
  if (upstream) rest = rest.slice(1 + segment.length);
  else if (!vendor) upstream = config.upstreams.get(project.upstream ?? "") ?? onlyUpstream(config);

  const denial = denialOf(request, config, key);
  if (denial) return new OwnError(denial.code, denial.cause, upstream, upstream ?? vendor);
  if (!upstream) {
    const names = [...config.upstreams.keys()].map((name) => `/${name}`).join(", ");
    const cause = `unknown upstream: start the path with one of ${names}, or add it to upstreams`;
    return new OwnError("unknown_upstream", cause, undefined, vendor);
  }
  if (upstream.basePath && climbsOut(rest)) {
    return new OwnError("bad_path", `the path climbs out of upstreams.${upstream.name}.url`, upstream);
  }
  const path = upstream.basePath + rest;
  return {
    config,
    upstream,
    project,
    keyName: key?.name,
    path: path.startsWith("/") ? path : `/${path}`,
    maxBodyBytes: project.maxBodyBytes ?? upstream.maxBodyBytes,
  };
}

function denialOf(
  request: IncomingMessage,
  config: Config,
  key: Key | undefined,
): { code: OwnError["code"]; cause: string } | undefined {
  if (config.keys.size === 0) {
    const cause = foreignHost(request.headers, config.allowedHosts);
    return cause ? { code: "foreign_host", cause } : undefined;
  }
  if (!key)
    return { code: "bad_key", cause: "missing or unknown key: send one of `keys` in X-Trimset-Key or as /p/<key>" };
  if (key.scopes.has("proxy")) return undefined;
  return { code: "wrong_scope", cause: `the key "${key.name}" lacks the scope proxy (keys[].scopes)` };
}

function firstSegment(path: string): string {
  if (!path.startsWith("/")) return "";
  let end = 1;
  while (end < path.length && path[end] !== "/" && path[end] !== "?") end++;
  return path.slice(1, end);
}

function onlyUpstream({ upstreams }: Config): Upstream | undefined {
  return upstreams.size === 1 ? upstreams.values().next().value : undefined;
}
