import { Command } from "commander";
import { UserError } from "../errors.js";
import { formatTable } from "./output/table.js";
import { withDatabase } from "./with-database.js";

export function setAsideCommand(): Command {
  const parent = new Command("set-aside").description("see and replay the records that the database refused");
  parent
    .command("list", { isDefault: true })
    .description("list them, each with the database's reason")
    .action(async (_options: object, command: Command) => {
      const { listSetAside } = await import("../store/set-aside/set-aside.js");
      const entries = await withDatabase(command, listSetAside);
      console.log(entries.length === 0 ? "Nothing is set aside." : formatTable(entries));
    });
  parent
    .command("replay")
    .description("offer them to the database again")
    .argument("[request-id...]", "only these (default: all)")
    .action(replayAction);
  return parent;
}

async function replayAction(named: string[], _options: object, command: Command): Promise<void> {
  const { listSetAside, replay } = await import("../store/set-aside/set-aside.js");
  await withDatabase(command, async (database) => {
    const all = new Set((await listSetAside(database)).map((entry) => entry.request_id));
    const ids = named.length > 0 ? new Set(named.map((id) => id.toLowerCase())) : all;
    const unknown = [...ids].find((id) => !all.has(id));
    if (unknown) throw new UserError(`${unknown} is not set aside; see "decilog set-aside list"`);
    const refused = [];
    for (const id of ids) {
      const error = await replay(database, id);
      if (error) refused.push({ request_id: id, error });
    }
    console.log(`Stored ${ids.size - refused.length} of ${ids.size}.`);
    if (refused.length === 0) return;
    console.log(`Still refused:\n${formatTable(refused)}`);
    process.exitCode = 1;
  });
}
