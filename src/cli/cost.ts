import { Command, InvalidArgumentError } from "commander";
import type { StatisticRow } from "../analysis/statistics.js";
import { timeZoneOption } from "./date-options.js";
import { dollars, total } from "./output/figures.js";
import { formatTable } from "./output/table.js";
import { timeOf } from "./period.js";
import { withDatabase } from "./with-database.js";

interface Flags {
  month?: string;
  by: string;
  project?: string;
  timeZone: string;
  csv?: boolean;
}

type Spend = StatisticRow<"spend">;

const COUNTS = ["calls", "unpriced_calls", "input_tokens", "output_tokens"] as const;
const plainDecimal = { useGrouping: false, maximumFractionDigits: 10 };

export function costCommand(): Command {
  return new Command("cost")
    .description("a month's spend, with the number of calls that had no price")
    .option("--month <YYYY-MM>", "the month (default: this one)", matching(/^2\d{3}-(0[1-9]|1[0-2])$/, "2026-11"))
    .option(
      "--by <what>",
      "model, key, project, upstream or tag:<name>",
      matching(/^(model|key|project|upstream|tag:[\w.-]+)$/, "model, key, project, upstream or tag:team"),
      "model",
    )
    .option("--project <name>", "only this project")
    .option("--csv", "CSV, with no row for the total")
    .addOption(timeZoneOption())
    .action(costAction);
}

function matching(pattern: RegExp, example: string): (text: string) => string {
  return (text) => {
    if (!pattern.test(text)) throw new InvalidArgumentError(`Write it as ${example}.`);
    return text;
  };
}

async function costAction(flags: Flags, command: Command): Promise<void> {
  const { by, project, timeZone } = flags;
  const month = flags.month ?? new Date().toLocaleDateString("sv", { timeZone }).slice(0, 7);
  const [since, until] = [month, monthAfter(month)].map((first) => timeOf("--month", `${first}-01`, flags));
  const { statistic } = await import("../analysis/statistics.js");
  const projects = project === undefined ? undefined : [project];
  const found = await withDatabase(command, (database) =>
    database.transaction((tx) => statistic(tx, "spend", { since, until, projects, split_by: by }), {
      readOnly: true,
      timeoutMs: 0,
    }),
  );
  const rows = found.map((row) => ({ ...row, [by]: row.name ?? (by.startsWith("tag:") ? "(untagged)" : "(none)") }));
  const columns = [by, ...COUNTS, "cost_usd"];

  if (flags.csv) {
    const { csvLines } = await import("./output/csv.js");
    const lines = rows.map((row) => ({
      ...row,
      month,
      time_zone: timeZone,
      cost_usd: row.cost_usd?.toLocaleString("en", plainDecimal),
    }));
    process.stdout.write(csvLines(lines, ["month", "time_zone", ...columns]));
    return;
  }
  if (rows.length === 0) return console.log(`No calls in ${month} (${timeZone}).`);
  const sum = totalOf(found);
  const lines = [...rows, { ...sum, [by]: "total" }].map((row) => ({ ...row, cost_usd: dollars(row.cost_usd) }));
  console.log(`Spend in ${month} (${timeZone})\n\n${formatTable(lines, columns)}`);
  if (sum.unpriced_calls) {
    console.log(
      '\nThe total leaves out the unpriced calls. Add their prices to the config, then run "decilog reprice".',
    );
  }
}

function monthAfter(month: string): string {
  const date = new Date(`${month}-01`);
  date.setUTCMonth(date.getUTCMonth() + 1);
  return date.toISOString().slice(0, 7);
}

function totalOf(rows: Spend[]): Record<(typeof COUNTS)[number] | "cost_usd", number | null> {
  const sums = [...COUNTS, "cost_usd" as const].map((column) => [column, total(rows.map((row) => row[column]))]);
  return Object.fromEntries(sums);
}
