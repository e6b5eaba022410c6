import { readFile } from "node:fs/promises";
import type { ErrorCode } from "yaml";
import { messageOf, UserError } from "../errors.js";
import { SettingError } from "./schema.js";

const VARIABLE = /\$\{(\w+)\}/g;
/** The parser's own limit is 100, which projects that share their prices would pass. */
const MAX_ALIASES = 10_000;

/** Where the parser's own words would quote a value, or not say what to do. */
const PROBLEMS: Partial<Record<ErrorCode, string>> = {
  DUPLICATE_KEY: "Map keys must be unique; move these lines under the earlier one",
  MULTIPLE_DOCS: "A second document starts here; remove the ---",
  NON_STRING_KEY: `A name must be plain text; write a variable as \${VAR}`,
  TAG_RESOLVE_FAILED: `Unknown tag; put quotes around text that starts with !, and write a variable as \${VAR}`,
};

export async function readConfigFile(file: string): Promise<unknown> {
  const [{ LineCounter, parseDocument }, text] = await Promise.all([
    import("yaml"),
    readFile(file, "utf8").catch((error) => {
      throw new UserError(`cannot read the config: ${messageOf(error)}`);
    }),
  ]);
  if (text.includes("\0")) throw new UserError(`${file}: the file is not UTF-8 text; save it as UTF-8`);
  // In `{ api_key: ${KEY} }` the variable's braces would end the mapping, so YAML sees stand-ins for them.
  const masked = text.replace(VARIABLE, "$\ue000$1\ue001");
  const lineCounter = new LineCounter();
  // Pretty errors would quote the line, which may hold a secret.
  const document = parseDocument(masked, { lineCounter, prettyErrors: false, merge: true, stringKeys: true });
  const error = document.errors[0] ?? document.warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
  if (error) {
    const problem = PROBLEMS[error.code] ?? error.message;
    throw new UserError(`${file}, line ${lineCounter.linePos(error.pos[0]).line}: ${problem}`);
  }
  try {
    return mapStrings(document.toJS({ maxAliasCount: MAX_ALIASES }), [], (value) =>
      value.replace(/\$\ue000(\w+)\ue001/g, "$${$1}"),
    );
  } catch (error) {
    throw new UserError(`${file}: ${messageOf(error)}`);
  }
}

/** Variables are filled in after parsing, so their values stay text whatever they hold. */
export function withVariables(settings: unknown, env: NodeJS.ProcessEnv): unknown {
  return mapStrings(settings, [], (text, path) => {
    if (text.includes("\uFFFD")) throw new SettingError(path, "not UTF-8 text; save the file as UTF-8");
    // Left as it is, a shell's `${KEY:-default}` would be sent to the upstream as the key.
    if (text.replace(VARIABLE, "").includes("${")) {
      throw new SettingError(path, `expected a variable as \${VAR}, with no default or spaces`);
    }
    return text.replace(VARIABLE, (_, name: string) => {
      const value = env[name];
      if (value === undefined) throw new SettingError(path, `the environment variable ${name} is not set`);
      return value;
    });
  });
}

function mapStrings(value: unknown, path: PropertyKey[], map: (text: string, path: PropertyKey[]) => string): unknown {
  if (typeof value === "string") return map(value, path);
  if (Array.isArray(value)) return value.map((item, index) => mapStrings(item, [...path, index], map));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [map(key, path), mapStrings(item, [...path, key], map)]),
  );
}
