import type { IncomingHttpHeaders } from "node:http";
import { isLoopback } from "../config/loopback.js";

/**
 * Without keys, this is all that keeps a web page from reaching a local port through DNS rebinding.
 * Gives the cause of a refusal.
 */
export function foreignHost({ host, origin }: IncomingHttpHeaders, allowed: ReadonlySet<string>): string | undefined {
  if (host !== undefined && !isAllowed(host, allowed)) return refusal("Host", host);
  if (origin !== undefined && !isAllowed(origin.replace(/^[a-z][\w+.-]*:\/\//i, ""), allowed))
    return refusal("Origin", origin);
  return undefined;
}

function isAllowed(authority: string, allowed: ReadonlySet<string>): boolean {
  const lower = authority.toLowerCase();
  const hostname = lower.replace(/:\d*$/, "");
  return isLoopback(hostname) || allowed.has(hostname) || allowed.has(lower);
}

function refusal(header: string, value: string): string {
  return `the ${header} ${JSON.stringify(value.slice(0, 255))} is not loopback: add its name to allowed_hosts, or set keys`;
}
