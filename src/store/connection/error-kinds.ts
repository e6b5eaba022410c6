import { DrizzleQueryError } from "drizzle-orm/errors";
import type { PostgresError } from "postgres";
import { codeOf, messageOf } from "../../errors.js";
import { DatabaseUnavailable, DatabaseUnusable } from "./unavailable.js";

/** A lost connection, a server that is stopping or out of resources, a timeout, or a server that takes no writes. */
const TEMPORARY = /^(CONNECTION_|08|53|57|25P03|25006)/;
/** A refused login, no such database or setting, or TLS that cannot be trusted. */
const PERMANENT = /^(28|3D000|22023|42|55P02|SSL_NOT_SUPPORTED|AUTH_|SASL_|CHANNEL_BINDING)|CERT|SIGNATURE/;
/** Poolers give every refusal the same code, whether or not waiting will help. */
const POOLER_CODES = ["08P01", "XX000"];
const REFUSED_BY_POOLER =
  /authentication failed|no such (database|user)|does not exist|user not found|unsupported|SSL required|login rejected|not allowed/i;
/** Bad data, a violated constraint, an exceeded limit, or an error that PL/pgSQL raised. */
const ABOUT_A_RECORD = /^(21|22|23|27|2F|38|39|44|54|P0)/;
/** A trigger may fail with any code. In the error's call stack it is a function with no arguments. */
const IN_A_TRIGGER = /^PL\/pgSQL function \S+\(\) /m;
/** A row policy's refusal has the code of any missing right, but comes from its own place in Postgres. */
const ROW_POLICY_CHECK = "ExecWithCheckOptions";
const WORTH_A_RETRY = /^(40|55P03|58|XX)/;

/** drizzle's wrapper quotes the query's parameters, which must stay out of logs. */
export function driverError(error: unknown): unknown {
  return error instanceof DrizzleQueryError ? error.cause : error;
}

export function isTemporary(error: unknown): boolean {
  return TEMPORARY.test(codeOf(error) ?? "");
}

/** Set for an error that the same record would meet again, and that another record might not. */
export function reasonOfRefusal(error: unknown): string | undefined {
  const code = codeOf(error) ?? "";
  const { where = "", routine } = error as PostgresError;
  const objected = (IN_A_TRIGGER.test(where) || routine === ROW_POLICY_CHECK) && !WORTH_A_RETRY.test(code);
  return objected || ABOUT_A_RECORD.test(code) ? `${code}: ${messageOf(error)}` : undefined;
}

export function unavailable(serverName: string, error: unknown): DatabaseUnavailable {
  if (error instanceof DatabaseUnavailable) return error;
  const code = codeOf(error);
  const refusedByPooler = POOLER_CODES.includes(code ?? "") && REFUSED_BY_POOLER.test(messageOf(error));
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
