import { Command, InvalidArgumentError, Option } from "commander";
import type { StatisticRow } from "../analysis/statistics.js";
import { dateOrderOption, fromOption, timeZoneOption, toOption } from "./date-options.js";
import { counted, dollars, total } from "./output/figures.js";
import { formatTable } from "./output/table.js";
import { type PeriodFlags, periodIn, timeOf } from "./period.js";
import { withDatabase } from "./with-database.js";

interface Flags extends PeriodFlags {
  month?: string;
  by?: string[];
  project?: string;
  timeZone: string;
  csv?: boolean;
}

interface Period {
  since?: string;
  until?: string;
  words: string;
  /** The leading cells of each CSV line. */
  cells: Record<string, string | undefined>;
}

type Spend = StatisticRow<"spend_by">;

const SPLITS = "model, key, project, upstream, kind, day, month or tag:team";
const AMOUNTS = ["calls", "unpriced_calls", "input_tokens", "output_tokens", "cost_usd", "unread_calls"] as const;
const plainDecimal = { useGrouping: false, maximumFractionDigits: 10 };

export function costCommand(): Command {
  return new Command("cost")
    .description("the spend of a period, with the number of calls that had no price or were not fully read")
    .addOption(
      new Option("--month <YYYY-MM>", "the month (default: this one; with --by month, all)")
        .argParser(month)
        .conflicts(["from", "to"]),
    )
    .addOption(fromOption())
    .addOption(toOption())
    .option("--by <what>", `${SPLITS}; may be repeated (default: model)`, addSplits)
    .option("--project <name>", "only this project")
    .option("--csv", "CSV, with no row for the total")
    .addOption(timeZoneOption())
    .addOption(dateOrderOption())
    .action(costAction);
}

function month(text: string): string {
  if (!/^2\d{3}-(0[1-9]|1[0-2])$/.test(text)) throw new InvalidArgumentError("Write it as 2026-11.");
  return text;
}

function addSplits(text: string, earlier: string[] = []): string[] {
  const splits = text.split(",").map((split) => split.trim());
  if (!splits.every((split) => /^(model|key|project|upstream|kind|day|month|tag:[\w.-]+)$/.test(split))) {
    throw new InvalidArgumentError(`Write it as ${SPLITS}.`);
  }
  return [...new Set([...earlier, ...splits])];
}

async function costAction(flags: Flags, command: Command): Promise<void> {
  const { by: splits = ["model"], project, timeZone: time_zone } = flags;
  const { since, until, words, cells } = periodOf(flags);
  const { statistic } = await import("../analysis/statistics.js");
  const projects = project === undefined ? undefined : [project];
  const found = await withDatabase(command, (database) =>
    database.transaction((tx) => statistic(tx, "spend_by", { splits, since, until, projects, time_zone }), {
      readOnly: true,
      timeoutMs: 0,
    }),
  );
  const rows = inOrder(found, splits).map((row) => ({ ...row, ...namesOf(row, splits) }));

  if (flags.csv) {
    const { csvLines } = await import("./output/csv.js");
    const lead = { ...cells, time_zone };
    const lines = rows.map((row) => ({ ...lead, ...row, cost_usd: row.cost_usd?.toLocaleString("en", plainDecimal) }));
    process.stdout.write(csvLines(lines, [...new Set([...Object.keys(lead), ...splits]), ...AMOUNTS]));
    return;
  }
  if (rows.length === 0) return console.log(`No calls ${words} (${time_zone}).`);
  const sum = totalOf(found);
  const lines = [...rows, { ...sum, [String(splits[0])]: "total" }].map((row) => ({
    ...row,
    cost_usd: dollars(row.cost_usd),
  }));
  // A column of zeros says less than the sentence below does.
  const amounts = AMOUNTS.filter((amount) => amount !== "unread_calls" || sum.unread_calls);
  console.log(`Spend ${words} (${time_zone})\n\n${formatTable(lines, [...splits, ...amounts])}\n\n${gapsIn(sum)}`);
}

function periodOf(flags: Flags): Period {
  const { from, to, timeZone } = flags;
  if (from !== undefined || to !== undefined) {
    const { from: since, to: until } = periodIn(flags);
    const words = [from && `from ${from}`, to && `until ${to}`].filter(Boolean).join(" ");
    return { since, until, words, cells: { from: since, to: until } };
  }
  if (flags.month === undefined && flags.by?.includes("month")) return { words: "in any month", cells: {} };
  const month = flags.month ?? new Date().toLocaleDateString("sv", { timeZone }).slice(0, 7);
  const [since, until] = [month, monthAfter(month)].map((first) => timeOf("--month", `${first}-01`, flags));
  return { since, until, words: `in ${month}`, cells: { month } };
}

function monthAfter(month: string): string {
  const date = new Date(`${month}-01`);
  date.setUTCMonth(date.getUTCMonth() + 1);
  return date.toISOString().slice(0, 7);
}

/** They come dearest first, and stay so within a day or month. */
function inOrder(rows: Spend[], splits: string[]): Spend[] {
  const place = splits.indexOf(splits.includes("day") ? "day" : "month");
  return rows.toSorted((a, b) => (a.names[place] ?? "").localeCompare(b.names[place] ?? ""));
}

function namesOf({ names }: Spend, splits: string[]): Record<string, string> {
  const absent = (split: string): string => (split.startsWith("tag:") ? "(untagged)" : "(none)");
  return Object.fromEntries(splits.map((split, place) => [split, names[place] ?? absent(split)]));
}

type Total = Record<(typeof AMOUNTS)[number], number | null>;

function totalOf(rows: Spend[]): Total {
  return Object.fromEntries(AMOUNTS.map((amount) => [amount, total(rows.map((row) => row[amount]))])) as Total;
}

function gapsIn({ unpriced_calls: unpriced, unread_calls: unread }: Total): string {
  const gaps = [
    unpriced &&
      `The total leaves out ${counted(unpriced, "unpriced call")}. Where a price is missing, add it to the config and run "decilog reprice".`,
    unread && `${counted(unread, "call")} could not be read in full; the column "unread" of requests says why.`,
  ];
  return gaps.filter(Boolean).join("\n") || "No call was unpriced or unread.";
}
