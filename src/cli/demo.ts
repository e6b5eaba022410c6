import { Command } from "commander";
import type { DemoPorts } from "../demo/settings.js";

export function demoCommand(): Command {
  return new Command("demo")
    .description("run the mock, the proxy and synthetic traffic in a throwaway database")
    .option("--listen <address>", "the proxy's host:port (default: the usual one if it is free)")
    .option("--admin-listen <address>", "the page's host:port (default: the usual one if it is free)")
    .action(async (ports: DemoPorts) => {
      const stopping = new AbortController();
      for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stopping.abort());
      const [{ runDemo }, { startService }, { createLog }] = await Promise.all([
        import("../demo/run.js"),
        import("../service/service.js"),
        import("../log.js"),
      ]);
      const log = await createLog("warn");
      await runDemo((config) => startService(config, log), ports, stopping.signal);
      process.exit(0);
    });
}
