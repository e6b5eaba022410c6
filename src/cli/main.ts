#!/usr/bin/env node
import { Command } from "commander";
import { UserError } from "../errors.js";
import { VERSION } from "../version.js";

const COMMANDS: Record<string, () => Promise<Command>> = {
  serve: async () => (await import("./serve.js")).serveCommand(),
  init: async () => (await import("./init.js")).initCommand(),
  check: async () => (await import("./check.js")).checkCommand(),
  keys: async () => (await import("./keys.js")).keysCommand(),
  sql: async () => (await import("./sql.js")).sqlCommand(),
  tail: async () => (await import("./tail.js")).tailCommand(),
  migrate: async () => (await import("./migrate.js")).migrateCommand(),
  move: async () => (await import("./move.js")).moveCommand(),
  "set-aside": async () => (await import("./set-aside.js")).setAsideCommand(),
  report: async () => (await import("./report/command.js")).reportCommand(),
  sample: async () => (await import("./sample.js")).sampleCommand(),
  compare: async () => (await import("./compare/command.js")).compareCommand(),
  cost: async () => (await import("./cost.js")).costCommand(),
  reprice: async () => (await import("./reprice.js")).repriceCommand(),
  delete: async () => (await import("./delete.js")).deleteCommand(),
  export: async () => (await import("./export.js")).exportCommand(),
  import: async () => (await import("./import.js")).importCommand(),
  outcomes: async () => (await import("./outcomes/command.js")).outcomesCommand(),
  mock: async () => (await import("./mock.js")).mockCommand(),
  demo: async () => (await import("./demo.js")).demoCommand(),
};

const program = new Command("decilog")
  .description("Records every answer of a decision model in Postgres, with cost and latency.")
  .version(VERSION)
  .option("--config <file>", "config file (default: $DECILOG_CONFIG, else ./decilog.yaml if present)")
  .option("--data-dir <folder>", "spool, secret and embedded database (default: $DECILOG_DATA_DIR)")
  .option("--database-url <url>", "Postgres to use (default: $DATABASE_URL, else embedded)");

// So that no command pays for another's start-up. The help, and a mistyped name, need them all.
const named = Object.entries(COMMANDS).find(([name]) => name === process.argv[2]);
const loaders = named ? [named[1]] : Object.values(COMMANDS);
for (const command of await Promise.all(loaders.map((load) => load()))) {
  program.addCommand(command);
  for (const each of [command, ...command.commands]) each.configureHelp({ showGlobalOptions: true });
}

// A reader such as `head` may stop early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
  process.exit(0);
});

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof UserError)) throw error;
  console.error(`decilog: ${error.message}`);
  process.exit(1);
}
