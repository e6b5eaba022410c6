import { Command } from "commander";

export function demoCommand(): Command {
  return new Command("demo")
    .description("run the mock, the proxy and synthetic traffic in a throwaway database")
    .action(async () => {
      const stopping = new AbortController();
      for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stopping.abort());
      const [{ runDemo }, { startService }, { createLog }] = await Promise.all([
        import("../demo/run.js"),
        import("../service/service.js"),
        import("../log.js"),
      ]);
      const log = await createLog("warn");
      await runDemo((config) => startService(config, log), stopping.signal);
      process.exit(0);
    });
}
