import type { Route } from "./tap.js";

/** Headers are flat lists of names and values, so that order, letter case and repeats survive. */

// RFC 9110 section 7.6.1.
const HOP_BY_HOP = new Set(["connection", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade"]);
const KEY_HEADERS = ["x-api-key", "x-goog-api-key"];

function requestHeadersFor(raw: readonly string[], apiKey: string | undefined): string[] {
  const headers = endToEnd(raw, isForProxy);
  return apiKey === undefined ? headers : withCredential(headers, apiKey);
}

/** What the upstream is sent, with its own key in place of the app's where the project may use it. */
export function outgoing(
  { upstream, project, path }: Route,
  raw: readonly string[],
): { path: string; headers: string[] } {
  const apiKey = upstream.apiKey?.projects.has(project.name) ? upstream.apiKey.value : undefined;
  if (apiKey === undefined || upstream.format !== "gemini" || headerValue(raw, "authorization") !== undefined) {
    return { path, headers: requestHeadersFor(raw, apiKey) };
  }
  // Gemini takes no key as a bearer token, and would also read one in the query.
  const [bare, query = ""] = path.split(/\?(.*)/s) as [string, string?];
  const kept = query.split("&").filter((pair) => pair && !pair.startsWith("key="));
  return {
    path: kept.length > 0 ? `${bare}?${kept.join("&")}` : bare,
    headers: requestHeadersFor([...raw, "x-goog-api-key", ""], apiKey),
  };
}

export interface ReplyHeaders {
  headers: string[];
  contentLength?: string;
}

/** `Content-Length` is given apart and must go last: Node re-encodes a `Content-Disposition` that follows it. */
export function replyHeadersFor(raw: readonly Buffer[], ownHeaders: ReadonlySet<string> | undefined): ReplyHeaders {
  const texts = raw.map((bytes) => bytes.toString("latin1"));
  const headers = endToEnd(texts, (name) => name === "content-length" || ownHeaders?.has(name) === true);
  return { headers, contentLength: headerValue(texts, "content-length") };
}

/** The first value under a name, which is given in lower case. */
export function headerValue(headers: readonly string[], name: string): string | undefined {
  for (let at = 0; at < headers.length; at += 2) {
    const candidate = headers[at] as string;
    if (candidate.length === name.length && candidate.toLowerCase() === name) return headers[at + 1];
  }
  return undefined;
}

function isForProxy(name: string): boolean {
  return name === "host" || name === "expect" || name.startsWith("x-trimset-");
}

function endToEnd(raw: readonly string[], isDropped: (lowerCaseName: string) => boolean): string[] {
  const kept: string[] = [];
  let named: Set<string> | undefined;
  for (let at = 0; at < raw.length; at += 2) {
    const name = raw[at] as string;
    const value = raw[at + 1] as string;
    const lower = name.toLowerCase();
    if (lower === "connection" && value !== "keep-alive") {
      named ??= new Set();
      for (const token of value.split(",")) named.add(token.trim().toLowerCase());
    } else if (!HOP_BY_HOP.has(lower) && !lower.startsWith("proxy-") && !isDropped(lower)) {
      kept.push(name, value);
    }
  }
  // The length frames the body, whatever `Connection` says of it.
  named?.delete("content-length");
  return named ? endToEnd(kept, (name) => named.has(name)) : kept;
}

/** The key goes where the app put its own: Anthropic's and Google's clients have a header each, the rest a bearer token. */
function withCredential(headers: string[], apiKey: string): string[] {
  const others = endToEnd(headers, (name) => name === "authorization" || KEY_HEADERS.includes(name));
  const used = KEY_HEADERS.filter((name) => headerValue(headers, name) !== undefined);
  for (const name of used) others.push(name, apiKey);
  if (used.length === 0 || headerValue(headers, "authorization") !== undefined) {
    others.push("Authorization", `Bearer ${apiKey}`);
  }
  return others;
}
