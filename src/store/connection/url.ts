import { DatabaseUnusable } from "./unavailable.js";

const SSL_MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"];
const CERTIFICATES = { sslrootcert: "PGSSLROOTCERT", sslcert: "PGSSLCERT", sslkey: "PGSSLKEY" };

/** What the driver or the server acts on. Hosts add parameters for other clients, which the server would refuse. */
const USED = [
  ...["host", "port", "user", "password", "dbname", "target_session_attrs", "channel_binding", "require_auth"],
  ...["ssl", "sslmode", "sslnegotiation", ...Object.keys(CERTIFICATES)],
  ...[
    "options",
    "application_name",
    "role",
    "default_transaction_read_only",
    "lock_timeout",
    "synchronous_commit",
    "work_mem",
  ],
];
/** To ignore one of these, or a misspelling of one, would reach another server or reach it less safely. */
const UNSAFE_TO_IGNORE = /^(ssl|tls|ssmode$|hostaddr$|service$|requirepeer$|requiressl$)/i;
const SAFE_TO_IGNORE = ["sslaccept", "sslcompression", "sslsni", "sslcertmode", "ssl_min_protocol_version"];

/** The URL as the driver should get it, with libpq's variables filled in. No error quotes the password. */
export function urlForDriver(url: string): string {
  const [, start = "", path = "", search = ""] = /^([^/]*\/\/[^/?]*)([^?]*)(.*)$/s.exec(url) ?? [];
  const query = new URLSearchParams(search);
  checkPassword(start, path, query);
  settleTls(query);
  for (const name of new Set(query.keys())) {
    if (USED.includes(name)) continue;
    const isUnsafe = UNSAFE_TO_IGNORE.test(name) && !SAFE_TO_IGNORE.includes(name);
    if (isUnsafe || (name === "gssencmode" && query.get(name) === "require")) {
      throw new DatabaseUnusable(`the database URL has the parameter ${name}, which decilog cannot honour`);
    }
    query.delete(name);
  }
  return `${start}${path}?${query}`;
}

/** The rest of a password that is cut at a / or ? would be read as a port or a database's name, and shown in messages. */
function checkPassword(start: string, path: string, query: URLSearchParams): void {
  const hosts = start.slice(Math.max(start.lastIndexOf("@"), start.indexOf("//") + 1) + 1).split(",");
  if (path.includes("@") || [...query].some(([name, value]) => (name + value).includes("@") && !USED.includes(name))) {
    throw new DatabaseUnusable("the database URL has a / or ? in its password: write them as %2F and %3F");
  }
  if (!hosts.every((host) => /^(\[[^\]]*\]|[^:]*)(:\d*)?$/.test(host))) {
    throw new DatabaseUnusable("the database URL has a port that is no number; write user:password@host:port");
  }
}

function settleTls(query: URLSearchParams): void {
  const mode = sslModeOf(query);
  if (mode === undefined) return;
  if (!SSL_MODES.includes(mode)) {
    throw new DatabaseUnusable(`the database URL has sslmode=${mode}; expected one of ${SSL_MODES.join(", ")}`);
  }
  query.set("sslmode", mode);
  for (const [name, variable] of Object.entries(CERTIFICATES)) {
    const file = process.env[variable];
    if (mode === "disable") query.delete(name);
    // Where plain text would do, a certificate proves nothing.
    else if (file && !query.has(name) && mode !== "prefer" && mode !== "allow") query.set(name, file);
  }
}

/** Undefined where the driver's own `ssl` says it. */
function sslModeOf(query: URLSearchParams): string | undefined {
  // Prisma's and node-postgres's spellings.
  if (query.get("sslaccept") === "strict") return "verify-full";
  if (query.get("sslmode") === "no-verify") return "require";
  if (query.has("sslmode")) return query.get("sslmode") as string;
  if (query.has("ssl")) return query.get("ssl") === "true" ? "verify-full" : undefined;
  if (process.env.PGSSLMODE) return process.env.PGSSLMODE;
  if (process.env.PGSSLROOTCERT === "system") return "verify-full";
  // As in libpq, TLS is used where the server offers it. The driver's default is plain text.
  return query.has("sslrootcert") || query.has("sslcert") ? "require" : "prefer";
}
