import { Command } from "commander";
import type { Costs } from "../../analysis/thresholds/goal.js";
import type { ByAnswer } from "../../config/types.js";
import { dateOrderOption, fromOption, timeZoneOption, toOption } from "../date-options.js";
import { costOption, maxErrorOption } from "../goal-options.js";
import { type PeriodFlags, periodIn } from "../period.js";
import { withDatabase } from "../with-database.js";

interface Flags extends PeriodFlags {
  project?: string;
  model?: string;
  maxError?: ByAnswer;
  cost?: Costs;
  json?: boolean;
}

export function reportCommand(): Command {
  return new Command("report")
    .description("volume, cost, drift, accuracy and thresholds of one question, for each wording and served model")
    .argument("<question>", "its name, family or id")
    .addOption(maxErrorOption("name the threshold that automates most within this error rate"))
    .addOption(costOption())
    .addOption(fromOption())
    .addOption(toOption())
    .option("--project <name>", "only this project")
    .option("--model <name>", "only this served model")
    .option("--json", "one JSON object")
    .addOption(timeZoneOption())
    .addOption(dateOrderOption())
    .action(reportAction);
}

async function reportAction(question: string, flags: Flags, command: Command): Promise<void> {
  const { from, to } = periodIn(flags);
  const { project, model, maxError: max_error, cost } = flags;
  const scope = { question, since: from, until: to, projects: project === undefined ? undefined : [project], model };
  const [{ readReport }, { ASSUMPTION, reportText }] = await Promise.all([
    import("../../analysis/report/report.js"),
    import("./text.js"),
  ]);
  const goal = max_error === undefined ? cost : { max_error };
  const report = await withDatabase(command, (database) => readReport(database, scope, goal));
  const json = { question, from, to, max_error, ...cost, ...report, assumption: ASSUMPTION };
  console.log(flags.json ? JSON.stringify(json, null, 2) : reportText(report, { goal, from }));
}
