import { existsSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import type { Config } from "../config/types.js";
import type { Progress } from "../import/import.js";
import { fingerprintOf, loadSecret } from "../service/secret.js";
import type { Database } from "../store/connection/database.js";
import { dateOrderOption, timeZoneOption } from "./date-options.js";
import { type DateOptions, dateReader } from "./dates.js";
import { projectOf } from "./outcomes/command.js";
import { counted } from "./output/figures.js";
import { followImport, tellOfLine } from "./output/import-progress.js";
import { withDatabase } from "./with-database.js";

export function importCommand(): Command {
  return new Command("import")
    .description("load old logs from JSON Lines of exchanges; loading a file again changes nothing")
    .argument("<file>", "the file, which may end in .gz, or - for standard input")
    .option("--project <name>", "the project they belong to (default: the only one, or the one called default)")
    .addOption(timeZoneOption())
    .addOption(dateOrderOption())
    .action(async (file: string, flags: DateOptions & { project?: string }, command: Command) => {
      const { importExchanges } = await import("../import/import.js");
      await withDatabase(command, async (database, config) => {
        const name = projectOf(config, flags.project);
        const project = config.projects.get(name) ?? { name, prices: new Map() };
        const secret = await servingSecret(database, config);
        await follow(importExchanges(database, config, file, { project, readDate: dateReader(flags), secret }));
      });
    });
}

/** The secret with which `serve` hashes states for this database. Under any other, equal states would not match. */
async function servingSecret(database: Database, config: Config): Promise<string | undefined> {
  const { isDatabasesSecret } = await import("../store/secret-check.js");
  // An embedded database is served from this very folder, so its secret may be made now.
  const hasSecret = config.secret || !config.databaseUrl || existsSync(join(config.dataDir, "secret"));
  const secret = hasSecret ? await loadSecret(config) : undefined;
  if (secret && (await isDatabasesSecret(database, fingerprintOf(secret)))) return secret;
  console.error(
    "The calls get no state_hash, since neither DECILOG_SECRET nor the data folder has this database's secret.",
  );
  return undefined;
}

async function follow(batches: AsyncIterable<Progress>): Promise<void> {
  const total = { unpriced: 0, undated: 0, expired: 0 };
  await followImport(batches, (batch) => {
    total.unpriced += batch.unpriced;
    total.undated += batch.undated;
    total.expired += batch.expired;
    for (const { line, message } of batch.messages) tellOfLine(line, message);
    return batch;
  });
  if (total.undated > 0) console.error(`${counted(total.undated, "call")} had no \`ts\`, and got the present time.`);
  if (total.expired > 0) console.error(`\`retention_days\` will soon remove ${counted(total.expired, "call")} again.`);
  if (total.unpriced > 0) {
    console.error(
      `${counted(total.unpriced, "call")} got no cost. A call is priced by its line's \`upstream\` or by its project; ` +
        "after adding prices, run decilog reprice.",
    );
  }
}
