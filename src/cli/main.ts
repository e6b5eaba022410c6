#!/usr/bin/env node
import { Command } from "commander";
import { UserError } from "../errors.js";
import { VERSION } from "../version.js";
import { checkCommand } from "./check.js";
import { compareCommand } from "./compare/command.js";
import { costCommand } from "./cost.js";
import { deleteCommand } from "./delete.js";
import { demoCommand } from "./demo.js";
import { exportCommand } from "./export.js";
import { importCommand } from "./import/command.js";
import { initCommand } from "./init.js";
import { keysCommand } from "./keys.js";
import { migrateCommand } from "./migrate.js";
import { mockCommand } from "./mock.js";
import { moveCommand } from "./move.js";
import { outcomesCommand } from "./outcomes/command.js";
import { reportCommand } from "./report/command.js";
import { repriceCommand } from "./reprice.js";
import { sampleCommand } from "./sample.js";
import { serveCommand } from "./serve.js";
import { setAsideCommand } from "./set-aside.js";
import { sqlCommand } from "./sql.js";
import { tailCommand } from "./tail.js";

// Each command imports its machinery inside its action, so none pays for another's start-up.
const program = new Command("decilog")
  .description("Records every answer of a decision model in Postgres, with cost and latency.")
  .version(VERSION)
  .option("--config <file>", "config file (default: $DECILOG_CONFIG, else ./decilog.yaml if present)")
  .option("--data-dir <folder>", "spool, secret and embedded database (default: $DECILOG_DATA_DIR)")
  .option("--database-url <url>", "Postgres to use (default: $DATABASE_URL, else embedded)");

const commands = [
  serveCommand(),
  initCommand(),
  checkCommand(),
  keysCommand(),
  sqlCommand(),
  tailCommand(),
  migrateCommand(),
  moveCommand(),
  setAsideCommand(),
  reportCommand(),
  sampleCommand(),
  compareCommand(),
  costCommand(),
  repriceCommand(),
  deleteCommand(),
  exportCommand(),
  importCommand(),
  outcomesCommand(),
  mockCommand(),
  demoCommand(),
];
for (const command of commands) {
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
