import { Command } from "commander";
import { checkExposure } from "../access/exposure.js";
import { configFor } from "./settings.js";

export function checkCommand(): Command {
  return new Command("check")
    .description("validate the config and try its database")
    .action(async (_options, command: Command) => {
      const config = await configFor(command);
      checkExposure(config);
      console.log(`config     ${config.file ?? "no file, the defaults"}: valid`);
      console.log(`upstreams  ${[...config.upstreams.keys()].join(", ")}`);
      console.log(`projects   ${[...config.projects.keys()].join(", ")}`);
      console.log(`keys       ${config.keys.size}`);
      const { describeShadows } = await import("../shadow/describe.js");
      for (const shadow of describeShadows(config)) console.log(`shadow     ${shadow}`);
      const { checkDatabase } = await import("../store/schema/check.js");
      console.log(`database   ${await checkDatabase(config)}`);
    });
}
