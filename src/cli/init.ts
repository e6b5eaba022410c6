import { writeFile } from "node:fs/promises";
import { Command } from "commander";
import { codeOf, messageOf, UserError } from "../errors.js";

const TEMPLATE = `# decilog's settings. Each has a default, so remove the # from only the lines you need.
# Any string may hold \${VAR}. SIGHUP reloads upstreams, prices, projects and keys.

# listen: 127.0.0.1:8800        # the proxy
# admin_listen: 127.0.0.1:8801  # health, metrics, the API and the page
# data_dir: ./data              # spool, secret and embedded database; default: your user's data folder
# database_url: postgres://decilog@localhost/decilog  # default: embedded
# retention_days: 400           # default: keep everything
# spool_max_mb: 4096            # room for records while the database is away

# Default: every built-in. A built-in's name takes its preset, and any field overrides it.
upstreams:
  typesafe: {}
  openai: {}
  ollaya: {}
  ollama: {}
  openrouter: {}
  anthropic: {}
  gemini: {}
  vercel: {}
  cloudflare: {}
  # gpu-box: { preset: ollama, url: "http://gpu-box:11434" }
  # iryx:
  #   url: https://iryx.example
  #   format: iryx              # its dialect of decisions, or chat if it has none
  #   prices: { iryx-1: { per_decision: 0.0001 } }

# Default: one project, "default".
# projects:
#   shop:
#     upstream: typesafe        # for calls whose path names no upstream
#     prices: { jev-1.14.0: { input: 0.042, output: 0 } }  # USD per million tokens
#     keep_tags: [team]         # tags that stay on an erased call, for the bill
#     link: "https://desk.example/tickets/{external_ref}"  # where a reviewer finds an item
#     wording: hash             # keeps the words of questions out of the spool and the database

# With no keys, only this machine is served. \`decilog keys new\` prints a key and its entry for this file.
`;

export function initCommand(): Command {
  return new Command("init").description("write a commented config file").action(async (_options, command: Command) => {
    const { DEFAULT_FILE } = await import("../config/load.js");
    const file: string = command.optsWithGlobals().config || process.env.DECILOG_CONFIG || DEFAULT_FILE;
    await writeFile(file, TEMPLATE, { flag: "wx" }).catch((error) => {
      throw new UserError(
        codeOf(error) === "EEXIST" ? `${file} already exists, and is left as it is` : messageOf(error),
      );
    });
    console.log(`Wrote ${file}. Edit it, then run: decilog check`);
  });
}
