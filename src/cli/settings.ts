import type { Command } from "commander";
import type { Config } from "../config/types.js";

/** The config for a command: its flags over the environment over the file. */
export async function configFor(command: Command): Promise<Config> {
  const { loadConfig } = await import("../config/load.js");
  return loadConfig(command.optsWithGlobals(), process.env);
}
