import type { IncomingMessage, ServerResponse } from "node:http";
import { errors } from "undici";
import type { Upstream } from "../config/types.js";
import { codeOf, messageOf } from "../errors.js";
import type { ErrorStyle, Route, Tap, UpstreamFailure } from "./tap.js";

/** The closed list of the proxy's own errors. */
const STATUS_OF = {
  bad_path: 400,
  bad_key: 401,
  wrong_scope: 403,
  foreign_host: 403,
  unknown_upstream: 404,
  body_too_large: 413,
  upstream_unreachable: 502,
  upstream_closed: 502,
  upstream_malformed: 502,
  too_many_calls: 503,
  upstream_timeout: 504,
} as const;

export class OwnError {
  readonly status: number;
  readonly message: string;

  constructor(
    readonly code: keyof typeof STATUS_OF,
    cause: string,
    /** The upstream the call was meant for. */
    readonly upstream?: Upstream,
    readonly style: ErrorStyle | undefined = upstream,
  ) {
    this.status = STATUS_OF[code];
    this.message = `decilog: ${cause}`;
  }
}

export function bodyTooLarge({ maxBodyBytes, project, upstream }: Route): OwnError {
  const setting = `projects.${project.name}.proxy_max_body_mb`;
  return new OwnError(
    "body_too_large",
    `the body is too large: the limit is ${maxBodyBytes} bytes (${setting})`,
    upstream,
  );
}

export function failureOf(error: unknown, connected: boolean): UpstreamFailure {
  if (!connected) return "connect";
  const code = codeOf(error);
  return code === "UND_ERR_HEADERS_TIMEOUT" || code === "UND_ERR_BODY_TIMEOUT" ? "timeout" : "reset";
}

export function upstreamError(upstream: Upstream, failure: UpstreamFailure, error: unknown): OwnError {
  const { name, origin, timeoutMs } = upstream;
  if (failure === "timeout") {
    const cause = `upstream "${name}" timed out: it sent nothing for ${timeoutMs / 1000} s (upstreams.${name}.timeout_s)`;
    return new OwnError("upstream_timeout", cause, upstream);
  }
  const [code, what] = describe(failure, error);
  return new OwnError(
    code,
    `upstream "${name}" at ${origin} ${what}: ${messageOf(error)} (upstreams.${name}.url)`,
    upstream,
  );
}

function describe(failure: UpstreamFailure, error: unknown): [OwnError["code"], string] {
  if (failure === "connect") return ["upstream_unreachable", "is unreachable"];
  if (error instanceof errors.HTTPParserError) return ["upstream_malformed", "sent a reply that is not valid HTTP"];
  // undici's name for any fault that it finds after a Content-Length, such as a second one.
  if (error instanceof errors.ResponseContentLengthMismatchError) {
    return [
      "upstream_malformed",
      "sent a reply whose Content-Length conflicts with another framing header or its body",
    ];
  }
  if (error instanceof errors.HeadersOverflowError) return ["upstream_malformed", "sent over 64 KiB of headers"];
  return ["upstream_closed", "closed the connection before a whole reply"];
}

const LINGER_MS = 10_000;

export function sendOwnError(
  request: IncomingMessage,
  response: ServerResponse,
  error: OwnError,
  tap: Tap,
  headers: string[] = [],
): void {
  const body = Buffer.from(tap.errorBody(error.style, error));
  tap.meter(error.upstream).replied(error.status);
  response.writeHead(error.status, [
    ...headers,
    "Content-Type",
    "application/json",
    "Content-Length",
    `${body.length}`,
  ]);
  if (request.complete || response.shouldKeepAlive) {
    response.end(body);
    return;
  }
  // Closing on an upload resets the connection, and the client would never see why (RFC 9112 section 9.6).
  response.write(body);
  const timer = setTimeout(() => response.end(), LINGER_MS);
  response.on("close", () => clearTimeout(timer));
  request.on("end", () => response.end()).resume();
}
