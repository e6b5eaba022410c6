import { Command } from "commander";
import type { ByAnswer } from "../config/types.js";
import { UserError } from "../errors.js";
import { dateOrderOption, fromOption, timeZoneOption } from "./date-options.js";
import { maxErrorOption } from "./goal-options.js";
import { counted } from "./output/figures.js";
import { terminalSafe } from "./output/text.js";
import { write } from "./output/write.js";
import { type PeriodFlags, periodIn } from "./period.js";
import { withDatabase } from "./with-database.js";

interface Flags extends PeriodFlags {
  size: string;
  maxError?: ByAnswer;
  against?: string;
  project?: string;
  model?: string;
}

export function sampleCommand(): Command {
  return new Command("sample")
    .description('draw decisions at random, as CSV to fill in and give to "outcomes import"')
    .argument("<question>", "its name, family or id")
    .requiredOption("--size <count>", "how many decisions, at most")
    .addOption(maxErrorOption("draw where labels help this error limit most").conflicts("against"))
    .option("--against <model>", "draw only where this candidate model disagrees")
    .option("--model <name>", "the served model (default: the one that answered last)")
    .option("--project <name>", "only this project")
    .addOption(fromOption())
    .addOption(timeZoneOption())
    .addOption(dateOrderOption())
    .action(sampleAction);
}

async function sampleAction(question: string, flags: Flags, command: Command): Promise<void> {
  const [{ sampleRequest }, { drawSample }, { csvLines }] = await Promise.all([
    import("../analysis/samples/request.js"),
    import("../analysis/samples/sample.js"),
    import("./output/csv.js"),
  ]);
  const { size, maxError, model, against, project } = flags;
  const { data, error } = sampleRequest.safeParse({
    question,
    size: Number(size),
    max_error: maxError,
    model,
    against,
  });
  if (error) throw new UserError(error.issues.map(({ path, message }) => [...path, message].join(" ")).join("; "));
  const request = { ...data, since: periodIn(flags).from, projects: project === undefined ? undefined : [project] };
  const { section, decisions } = await withDatabase(command, (database, config) =>
    drawSample(database, config, request),
  );

  const member = decisions.some((decision) => "question_name" in decision) ? ["question_name"] : [];
  await write(csvLines(decisions, ["decision_id", "external_ref", "link", ...member, "label"]));
  const source = `${section.question_name ?? section.question_id} on ${section.model_served ?? "(no model)"}`;
  const notes = [`Drew ${counted(decisions.length, "decision")} of ${source}, project ${section.project}.`];
  if (decisions.length < data.size) notes.push(whyShort(flags, decisions.length));
  if (decisions.some((decision) => decision.external_ref === null)) {
    notes.push("Some have no reference to find the item by; apps send one in X-Trimset-External-Ref.");
  }
  console.error(terminalSafe(notes.join(" ")));
}

function whyShort({ against, maxError }: Flags, drawn: number): string {
  if (against !== undefined) return `No other disagreement with ${against} lacks a label.`;
  if (maxError === undefined) return "No other decision lacks a label.";
  return drawn > 0 ? "Import their labels, then draw again if need be." : "No more labels would help this limit.";
}
