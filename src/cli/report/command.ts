import { Command, InvalidArgumentError } from "commander";
import { UserError } from "../../errors.js";
import type { Database } from "../../store/connection/database.js";
import { dateOrderOption, fromOption, timeZoneOption, toOption } from "../date-options.js";
import { terminalSafe } from "../output/text.js";
import { type PeriodFlags, periodIn } from "../period.js";
import { withDatabase } from "../with-database.js";
import { ASSUMPTION, reportText } from "./text.js";

interface Flags extends PeriodFlags {
  project?: string;
  model?: string;
  maxError?: number;
  json?: boolean;
}

export function reportCommand(): Command {
  return new Command("report")
    .description("volume, cost, drift, calibration and thresholds of one question, for each served model")
    .argument("<question>", "its name or id")
    .option("--max-error <share>", "name the threshold that automates most within this error rate", errorRate)
    .addOption(fromOption())
    .addOption(toOption())
    .option("--project <name>", "only this project")
    .option("--model <name>", "only this served model")
    .option("--json", "one JSON object")
    .addOption(timeZoneOption())
    .addOption(dateOrderOption())
    .action(reportAction);
}

function errorRate(text: string): number {
  const share = text.endsWith("%") ? Number(text.slice(0, -1)) / 100 : Number(text);
  if (!(share > 0 && share < 1)) throw new InvalidArgumentError("Write a share between 0 and 1, as 0.02 or 2%.");
  return share;
}

async function reportAction(question: string, flags: Flags, command: Command): Promise<void> {
  const { from, to } = periodIn(flags);
  const projects = flags.project === undefined ? undefined : [flags.project];
  const scope = { question, since: from, until: to, projects, model: flags.model };
  const { readReport } = await import("../../analysis/report/report.js");
  const report = await withDatabase(command, async (database) => {
    const found = await readReport(database, scope, flags.maxError);
    if (found.models.length === 0) throw new UserError(terminalSafe(await whyEmpty(database, question)));
    return found;
  });
  const json = { question, from, to, max_error: flags.maxError, ...report, assumption: ASSUMPTION };
  console.log(flags.json ? JSON.stringify(json, null, 2) : reportText(report, flags.maxError));
}

async function whyEmpty(database: Database, question: string): Promise<string> {
  const { statistic } = await import("../../analysis/statistics.js");
  return database.transaction(
    async (tx) => {
      const [any] = await statistic(tx, "latest_decisions", { question, max_rows: 1 });
      if (any) return `no decision of "${question}" meets these filters; its latest is from ${any.ts}`;
      const recent = await statistic(tx, "latest_decisions", { max_rows: 200 });
      const names = [...new Set(recent.map((row) => row.question_name ?? row.question_id))].slice(0, 10);
      const hint = names.length > 0 ? `asked lately: ${names.join(", ")}` : "nothing is recorded yet";
      return `no question has the name or id "${question}"; ${hint}`;
    },
    { readOnly: true },
  );
}
