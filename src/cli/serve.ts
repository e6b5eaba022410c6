import { Command } from "commander";
import { configFor } from "./settings.js";

export function serveCommand(): Command {
  return new Command("serve")
    .description("run the proxy")
    .option("--upstream <name or URL>", "serve this one upstream")
    .option("--format <format>", "its format: systemone (default for a URL), openai-decisions, iryx, reax or chat")
    .option("--listen <host:port>", "the proxy's address (default: $DECILOG_LISTEN, else 127.0.0.1:8800)")
    .option("--admin-listen <host:port>", "the admin address (default: $DECILOG_ADMIN_LISTEN, else 127.0.0.1:8801)")
    .action(async (_options, command: Command) => {
      const { runServe } = await import("../service/run.js");
      await runServe(() => configFor(command));
    });
}
