import { DrizzleQueryError } from "drizzle-orm/errors";
import { codeOf, messageOf } from "../../errors.js";
import { DatabaseUnavailable, DatabaseUnusable } from "./unavailable.js";

/** A lost connection, a server that is stopping or out of resources, a timeout, or a server that takes no writes. */
const TEMPORARY = /^(CONNECTION_|08|53|57|25P03|25006)/;
/** A refused login, no such database or setting, or TLS that cannot be trusted. */
const PERMANENT = /^(28|3D000|42501|42704|SSL_NOT_SUPPORTED|AUTH_|SASL_)|CERT|SIGNATURE/;

/** drizzle's wrapper quotes the query's parameters, which must stay out of logs. */
export function driverError(error: unknown): unknown {
  return error instanceof DrizzleQueryError ? error.cause : error;
}

export function isTemporary(error: unknown): boolean {
  return TEMPORARY.test(codeOf(error) ?? "");
}

/** Set for bad data, a violated constraint or an exceeded limit: the same record would be refused again. */
export function reasonOfRefusal(error: unknown): string | undefined {
  return /^(22|23|54)/.test(codeOf(error) ?? "") ? `${codeOf(error)}: ${messageOf(error)}` : undefined;
}

export function unavailable(serverName: string, error: unknown): DatabaseUnavailable {
  if (error instanceof DatabaseUnavailable) return error;
  const code = codeOf(error);
  // PgBouncer gives every refusal the same code.
  const refusedByPooler = code === "08P01" && /authentication failed|no such (database|user)/.test(messageOf(error));
  if (refusedByPooler || PERMANENT.test(code ?? "")) {
    return new DatabaseUnusable(`cannot use the ${serverName}: ${messageOf(error)}`, code);
  }
  return new DatabaseUnavailable(`the ${serverName} is unavailable: ${causeOf(error)}`, code);
}

function causeOf(error: unknown): string {
  const code = codeOf(error);
  if (code === "CONNECT_TIMEOUT") return "no answer to a new connection";
  return code?.startsWith("CONNECTION_") ? "the connection was closed" : messageOf(error);
}
