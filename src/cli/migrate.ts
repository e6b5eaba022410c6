import { Command } from "commander";
import { withDatabase } from "./with-database.js";

export function migrateCommand(): Command {
  return new Command("migrate")
    .description("apply the migrations that the database lacks (serve does this too)")
    .action(async (_options: object, command: Command) => {
      const applied = await withDatabase(command, async (_database, _config, applied) => applied);
      console.log(applied.length === 0 ? "The database is up to date." : `Applied ${applied.join(", ")}.`);
    });
}
