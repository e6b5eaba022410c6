import { Command, InvalidArgumentError } from "commander";
import { hashKey, newKey } from "../access/keys.js";
import { NAME } from "../config/fields.js";
import { SCOPES, type Scope } from "../config/types.js";

interface Options {
  name: string;
  project?: string;
  scopes: Scope[];
}

export function keysCommand(): Command {
  const keys = new Command("keys").description("make keys");
  keys
    .command("new")
    .description("print a new key once, with the config entry that holds its hash")
    .option("--name <name>", "stored with each call that the key makes", nameIn, "app")
    .option("--project <name>", "the project it belongs to (default: `default`, or the only one)", nameIn)
    .option("--scopes <list>", `any of ${SCOPES.join(", ")}`, scopesIn, ["proxy", "write"])
    .action(({ name, project, scopes }: Options) => {
      const key = newKey();
      const fields = [`name: "${name}"`, project && `project: "${project}"`, `scopes: [${scopes.join(", ")}]`];
      console.log(`# The key, shown only this once: ${key}`);
      console.log("# Add its entry to the config, then restart decilog or send it SIGHUP.");
      console.log(`keys:\n  - { ${fields.filter(Boolean).join(", ")}, sha256: "${hashKey(key)}" }`);
    });
  return keys;
}

function nameIn(text: string): string {
  if (NAME.pattern.test(text)) return text;
  throw new InvalidArgumentError(`Expected ${NAME.description}.`);
}

function scopesIn(text: string): Scope[] {
  const scopes = text.split(",").map((item) => SCOPES.find((scope) => scope === item.trim()));
  if (scopes.every((scope) => scope !== undefined)) return scopes;
  throw new InvalidArgumentError(`Expected a comma-separated list of ${SCOPES.join(", ")}.`);
}
