import { Command } from "commander";
import { counted } from "./output/figures.js";
import { withDatabase } from "./with-database.js";

export function migrateCommand(): Command {
  return new Command("migrate")
    .description("apply the migrations that the database lacks (serve does this too)")
    .option("--distribute", "then spread the large tables over the workers of a Citus cluster")
    .action((flags: { distribute?: boolean }, command: Command) =>
      withDatabase(
        command,
        async (database, _config, applied) => {
          console.log(applied.length === 0 ? "The database is up to date." : `Applied ${applied.join(", ")}.`);
          if (!flags.distribute) return;
          const { distribute } = await import("../store/schema/distribute.js");
          const { workers, changed } = await distribute(database);
          console.log(
            `Calls and decisions are ${changed ? "now" : "already"} spread over ${counted(workers, "worker")}.`,
          );
        },
        { mustExist: flags.distribute },
      ),
    );
}
