import { Command } from "commander";
import type { Repriced, RepriceScope, StoredCall } from "../analysis/cost/reprice.js";
import type { Config } from "../config/types.js";
import { UserError } from "../errors.js";
import { costOf } from "../pricing/cost.js";
import type { Cost } from "../pricing/types.js";
import { millisecondOf } from "../record/ids.js";
import { confirm } from "./confirm.js";
import { dateOrderOption, fromOption, timeZoneOption, toOption } from "./date-options.js";
import { counted, dollars, total } from "./output/figures.js";
import { formatTable } from "./output/table.js";
import { type PeriodFlags, periodIn } from "./period.js";
import { withDatabase } from "./with-database.js";

type Flags = RepriceScope & PeriodFlags & { dryRun?: boolean; yes?: boolean };

export function repriceCommand(): Command {
  return new Command("reprice")
    .description("fill in missing costs from the prices in the config")
    .option("--overwrite", "also replace existing costs; needs --from and --to, shows the difference and asks")
    .addOption(fromOption())
    .addOption(toOption())
    .option("--project <name>", "only this project")
    .option("--dry-run", "show the difference and change nothing")
    .option("--yes", "do not ask")
    .addOption(timeZoneOption())
    .addOption(dateOrderOption())
    .action(repriceAction);
}

async function repriceAction(flags: Flags, command: Command): Promise<void> {
  const scope = { ...flags, ...periodIn(flags) };
  if (scope.overwrite && !(scope.from && scope.to)) {
    throw new UserError("--overwrite needs --from and --to, since earlier calls may have had other prices");
  }
  const { reprice } = await import("../analysis/cost/reprice.js");
  await withDatabase(command, async (database, config) => {
    const run = (apply: boolean): Promise<Repriced[]> =>
      reprice(database, scope, (call) => costNow(call, config), { apply });
    const previewOnly = Boolean(flags.overwrite || flags.dryRun);
    let models = await run(!previewOnly);
    if (models.length > 0) console.log(`${differenceTable(models)}\n`);
    if (flags.overwrite && !flags.dryRun && sum(models, "changed") > 0) {
      if (!flags.yes) await confirm(`Replace the cost of ${counted(sum(models, "changed"), "call")}?`);
      models = await run(true);
    }
    const verb = flags.dryRun ? "Would reprice" : "Repriced";
    console.log(`${verb} ${counted(sum(models, "changed"), "call")}; ${sum(models, "unpriced")} still unpriced.`);
  });
}

function costNow(call: StoredCall, config: Config): Cost | undefined {
  return costOf(
    call,
    config.projects.get(call.project),
    config.upstreams.get(call.upstream),
    millisecondOf(call.request_id),
  );
}

function sum(models: Repriced[], column: Exclude<keyof Repriced, "model">): number {
  return total(models.map((model) => model[column])) ?? 0;
}

function differenceTable(models: Repriced[]): string {
  const all = { model: "total", changed: sum(models, "changed"), unpriced: sum(models, "unpriced") };
  return formatTable(
    [...models, { ...all, were: sum(models, "were"), are: sum(models, "are") }].map((row) => ({
      model: row.model,
      calls: row.changed,
      before: dollars(row.were),
      after: dollars(row.are),
      difference: dollars(row.are - row.were),
      unpriced_calls: row.unpriced,
    })),
  );
}
