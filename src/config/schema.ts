import * as z from "zod";
import { UserError } from "../errors.js";
import { FORMAT_NAMES } from "../formats/index.js";
import { LOG_LEVELS } from "../log.js";
import { amount, expected, name, oneOf, positive, seconds, section, text, wholeFrom } from "./fields.js";
import { gates } from "./gates.js";
import { PRESET_NAMES } from "./presets.js";
import { shadows } from "./shadows.js";
import { SCOPES } from "./types.js";

/** The first segments of vendors' own paths, and the names that records and metrics use for no upstream. */
const RESERVED_NAMES = ["p", "v1", "api", "alpha", "in-process", "none"];
/** Much further back, Postgres has no dates. */
const MAX_RETENTION_DAYS = 1_000_000;

const address = z.coerce
  .string()
  .trim()
  .transform((value, context) => {
    const [, host = "127.0.0.1", port] = /^(?:([\w.-]+|\[[\da-f:.]+\]):)?(\d+)$/i.exec(value) ?? [];
    if (Number(port) <= 65_535) return { host: host.replace(/[[\]]/g, "").toLowerCase(), port: Number(port) };
    context.addIssue("expected host:port, such as 127.0.0.1:8800");
    return z.NEVER;
  });

const upstreamUrl = text.refine((value) => {
  const url = URL.parse(value);
  return url !== null && /^https?:$/.test(url.protocol) && url.href === url.origin + url.pathname;
}, expected("an http:// or https:// URL with no credentials, query or fragment"));

const price = section({
  input: amount.optional(),
  cached_input: amount.optional(),
  cache_write: amount.optional(),
  cache_write_1h: amount.optional(),
  output: amount.optional(),
  per_decision: amount.optional(),
  long_context: section({
    above_tokens: wholeFrom(0),
    multiplier: positive,
    output_multiplier: positive.optional(),
  }).optional(),
  service_tiers: z
    .record(z.string(), amount, expected("a mapping of tiers to multipliers, such as { flex: 0.5 }"))
    .optional(),
}).refine(
  ({ input, per_decision, ...byToken }) =>
    input !== undefined || (per_decision !== undefined && Object.keys(byToken).length === 0),
  expected("`input` (USD per million tokens), or `per_decision` alone"),
);
const prices = z.record(z.string(), price, expected("a mapping of model names to prices")).optional();

const upstream = section({
  preset: oneOf(PRESET_NAMES).optional(),
  url: upstreamUrl.optional(),
  format: oneOf(FORMAT_NAMES).optional(),
  timeout_s: seconds.refine((value) => value > 0, expected("a number above 0")).optional(),
  api_key: text
    .trim()
    .regex(/^[ -~]+$/, expected("printable ASCII on one line"))
    .optional(),
  projects: z.array(name, expected("a list of project names")).optional(),
  prices,
});
const upstreamName = name.refine(
  (value) => !RESERVED_NAMES.includes(value),
  expected(`a name other than ${RESERVED_NAMES.join(", ")}`),
);

const link = text.refine(
  (value) => /^https?:\/\/[^/?#{]+[/?#]/i.test(value) && value.includes("{external_ref}"),
  expected("an http:// or https:// URL with {external_ref} after its host"),
);

const project = section({
  upstream: name.optional(),
  proxy_max_body_mb: positive.optional(),
  prices,
  keep_tags: z.array(text.regex(/^[\w.-]{1,64}$/, expected("a tag's key")), expected("a list of tag keys")).optional(),
  wording: oneOf(["text", "hash"]).optional(),
  link: link.optional(),
  gates: gates.optional(),
  shadows: shadows.optional(),
});

const key = section({
  name,
  project: name.optional(),
  scopes: z.array(oneOf(SCOPES), expected(`a list of ${SCOPES.join(", ")}`)).min(1, expected("at least one scope")),
  sha256: z
    .string(expected("64 hex digits in quotes"))
    .regex(/^[\da-f]{64}$/i, expected("the key's SHA-256, in 64 hex digits")),
});

const host = text.regex(
  /^([\w.-]+|\[[\da-f:.]+\])(:\d+)?$/i,
  expected("a host name, with no scheme, path or wildcard"),
);

const settings = section({
  listen: address.optional(),
  admin_listen: address.optional(),
  data_dir: text.optional(),
  database_url: text.regex(/^postgres(ql)?:\/\//, expected("a URL that starts with postgres://")).optional(),
  log_level: oneOf(LOG_LEVELS).optional(),
  retention_days: wholeFrom(1)
    .refine(
      (days) => days <= MAX_RETENTION_DAYS,
      expected(`at most ${MAX_RETENTION_DAYS}; leave it out to keep everything`),
    )
    .optional(),
  spool_max_mb: positive.optional(),
  copy_max_mb: positive.optional(),
  max_reply_header_bytes: wholeFrom(0).optional(),
  shutdown: section({
    delay_s: seconds.optional(),
    calls_s: seconds.optional(),
    drain_s: seconds.optional(),
  }).optional(),
  auth: oneOf(["none"]).optional(),
  allowed_hosts: z.array(host, expected("a list of host names")).optional(),
  upstreams: z.record(upstreamName, upstream, expected("a mapping of names to upstreams")).optional(),
  projects: z.record(name, project, expected("a mapping of names to projects")).optional(),
  keys: z.array(key, expected("a list of keys")).optional(),
});

export type Settings = z.output<typeof settings>;
export type ProjectSettings = z.output<typeof project>;
export type UpstreamSettings = z.output<typeof upstream>;

/** A setting at fault. The message never quotes its value, which may be a secret. */
export class SettingError extends UserError {
  constructor(
    readonly path: readonly PropertyKey[],
    readonly problem: string,
  ) {
    const spelled = path.map((part) => (typeof part === "number" ? `[${part}]` : `.${String(part)}`)).join("");
    super(path.length > 0 ? `${spelled.slice(1)}: ${problem}` : problem);
  }
}

export function parseSettings(raw: unknown): Settings {
  const result = settings.safeParse(raw);
  if (result.success) return result.data;
  // A misspelt name is the likelier cause of whatever else is missing.
  const { issues } = result.error;
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? (issues[0] as z.core.$ZodIssue);
  if (issue.code === "unrecognized_keys") throw unknownSetting(issue.path, issue.keys[0] ?? "", issue.message);
  throw new SettingError(issue.path, (issue.code === "invalid_key" && issue.issues[0]?.message) || issue.message);
}

function unknownSetting(path: PropertyKey[], key: string, problem: string): SettingError {
  if (/^\d+$/.test(key)) return new SettingError(path, "a comma splits a number; write it as 0.042 or 272000");
  // With no `: ` in it, the key holds the value too, which may be a secret.
  const name = /^\w+(?=[:= ])/.exec(key)?.[0];
  if (!name) return new SettingError([...path, key], problem);
  return new SettingError([...path, name], "expected a colon and a space after the name");
}
