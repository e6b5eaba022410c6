import { join } from "node:path";
import { Command } from "commander";
import { UserError } from "../errors.js";
import { configFor } from "./settings.js";
import { inOneLine } from "./with-database.js";

export function moveCommand(): Command {
  return new Command("move")
    .description("copy the embedded database into a real Postgres; safe to repeat")
    .argument("[url]", "the Postgres to fill (default: the configured one)")
    .action(moveAction);
}

async function moveAction(url: string | undefined, _options: object, command: Command): Promise<void> {
  const { dataDir, databaseUrl: configured, secret } = await configFor(command);
  const databaseUrl = url ?? configured;
  if (!databaseUrl || !/^postgres(ql)?:\/\//.test(databaseUrl)) {
    throw new UserError("name the Postgres to fill: decilog move postgres://user:password@host/database");
  }
  const [{ embeddedFolder }, { isMissingEmbedded, openDatabase }, { migrate }, { move }] = await Promise.all([
    import("../store/embedded/host.js"),
    import("../store/connection/open.js"),
    import("../store/schema/migrate.js"),
    import("../move/move.js"),
  ]);
  if (isMissingEmbedded({ dataDir })) throw new UserError(`${dataDir} has no embedded database; check --data-dir`);
  const source = openDatabase({ dataDir });
  const target = openDatabase({ dataDir, databaseUrl });
  try {
    await migrate(target);
    await migrate(source);
    const { calls, decisions, outcomes, stillInUse } = await move(source, target, showProgress);
    console.log(`Moved and checked ${calls} calls with ${decisions} decisions, and ${outcomes} outcomes.`);
    console.log(
      stillInUse
        ? "The embedded database changed meanwhile: restart serve with DATABASE_URL set, then run this again."
        : `Once serve runs with DATABASE_URL set, you can delete ${embeddedFolder(dataDir)}.`,
    );
  } catch (error) {
    throw inOneLine(error);
  } finally {
    await Promise.all([source.close(), target.close()]);
  }
  const secretFile = join(dataDir, "secret");
  if (!secret) console.log(`With another data folder, set DECILOG_SECRET to the contents of ${secretFile}.`);
}

function showProgress(done: number, of: number): void {
  // The cursor returns to the line's start, for the next line to overwrite it.
  if (process.stderr.isTTY) process.stderr.write(`${done} of ${of} calls\r`);
}
