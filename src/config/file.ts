import { readFile } from "node:fs/promises";
import { messageOf, UserError } from "../errors.js";
import { SettingError } from "./schema.js";

const VARIABLE = /\$\{(\w+)\}/g;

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
  const document = parseDocument(masked, { lineCounter, prettyErrors: false, merge: true });
  const [error] = document.errors;
  if (error) throw new UserError(`${file}, line ${lineCounter.linePos(error.pos[0]).line}: ${error.message}`);
  try {
    return mapStrings(document.toJS(), [], (value) => value.replace(/\$\ue000(\w+)\ue001/g, "$${$1}"));
  } catch (error) {
    throw new UserError(`${file}: ${messageOf(error)}`);
  }
}

/** Variables are filled in after parsing, so their values stay text whatever they hold. */
export function withVariables(settings: unknown, env: NodeJS.ProcessEnv): unknown {
  return mapStrings(settings, [], (text, path) =>
    text.replace(VARIABLE, (_, name: string) => {
      const value = env[name];
      if (value === undefined) throw new SettingError(path, `the environment variable ${name} is not set`);
      return value;
    }),
  );
}

function mapStrings(value: unknown, path: PropertyKey[], map: (text: string, path: PropertyKey[]) => string): unknown {
  if (typeof value === "string") return map(value, path);
  if (Array.isArray(value)) return value.map((item, index) => mapStrings(item, [...path, index], map));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [map(key, path), mapStrings(item, [...path, key], map)]),
  );
}
