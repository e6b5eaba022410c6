import { Command, InvalidArgumentError } from "commander";
import type { Config } from "../config/types.js";
import { UserError } from "../errors.js";
import type { Database } from "../store/connection/database.js";
import type { ErasureFilter } from "../store/erasure/filter.js";
import type { Counts } from "../store/erasure/find.js";
import { confirm } from "./confirm.js";
import { dateOrderOption, timeZoneOption } from "./date-options.js";
import type { DateOptions } from "./dates.js";
import { counted } from "./output/figures.js";
import { timeOf } from "./period.js";
import { parseTag } from "./tag-option.js";
import { withDatabase } from "./with-database.js";

type Flags = ErasureFilter & DateOptions & { yes?: boolean };

export function deleteCommand(): Command {
  return new Command("delete")
    .description("erase the calls that meet every condition given, with their decisions and outcomes")
    .option("--external-ref <ref>", "with this reference; their amounts stay", once)
    .option("--tag <key=value>", "with this tag; their amounts stay", tag)
    .option("--containing <text>", "only the decisions whose wording or options hold this text", wording)
    .option("--project <name>", "of this project", once)
    .option("--before <time>", "that arrived before this date or time", once)
    .option("--yes", "do not ask")
    .addOption(timeZoneOption())
    .addOption(dateOrderOption())
    .action(deleteAction);
}

/** An unset shell variable, or a repeated flag that silently replaced the first, would erase the wrong calls. */
function once(text: string, previous: unknown): string {
  if (text === "") throw new InvalidArgumentError("It is empty.");
  if (previous !== undefined)
    throw new InvalidArgumentError("Give this option once; run the command again for another.");
  return text;
}

function tag(text: string, previous: unknown): ErasureFilter["tag"] {
  return parseTag(once(text, previous));
}

function wording(text: string, previous: unknown): string {
  return once(text.trim(), previous);
}

async function deleteAction(flags: Flags, command: Command): Promise<void> {
  const { project, externalRef, containing } = flags;
  const before = timeOf("--before", flags.before, flags);
  const filter = { project, externalRef, tag: flags.tag, containing, before };
  if (Object.values(filter).every((value) => value === undefined)) {
    throw new UserError("say what to erase: --external-ref, --tag, --containing, --project or --before");
  }
  await withDatabase(command, (database, config) => eraseAndTell(database, config, filter, flags), { mustExist: true });
}

async function eraseAndTell(database: Database, config: Config, filter: ErasureFilter, { yes }: Flags): Promise<void> {
  const [{ erase }, { countMatches }, { partErasedBy }, { readKeptTags }, { databaseName }] = await Promise.all([
    import("../store/erasure/erase.js"),
    import("../store/erasure/find.js"),
    import("../store/erasure/filter.js"),
    import("../store/erasure/kept-tags.js"),
    import("../store/connection/open.js"),
  ]);
  const part = partErasedBy(filter);
  const described = ({ calls, decisions }: Counts): string =>
    part === "decision"
      ? `${counted(decisions, "decision")} in ${counted(calls, "call")}`
      : `${counted(calls, "call")} with ${counted(decisions, "decision")}`;
  if (!yes) {
    console.log(`This matches ${described(await countMatches(database, filter))}.`);
    await confirm("Erase them, their outcomes, and any matching call that still waits in a spool?");
  }
  const erased = await erase(database, filter, await readKeptTags(database, config));
  const setAside = erased.setAside > 0 ? `, and ${counted(erased.setAside, "set-aside record")}` : "";
  const amounts = part !== "all" && erased.calls > 0 ? " Their tokens and cost stay in the totals." : "";
  console.log(`Erased ${described(erased)}${setAside}.${amounts}`);
  if (erased.calls === 0) console.error(`No call in the ${databaseName(config)} matches.`);
}
