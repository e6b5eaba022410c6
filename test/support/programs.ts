import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";

/** The program's path. When it is missing the caller skips, with a message; under CI that is a failure. */
export function findProgram(name, extraFolders = []) {
  for (const folder of [...extraFolders, ...process.env.PATH.split(delimiter), "/usr/sbin"]) {
    try {
      accessSync(join(folder, name), constants.X_OK);
      return join(folder, name);
    } catch {}
  }
  if (process.env.CI) throw new Error(`${name} is not installed, and CI skips nothing`);
  console.warn(`Skipping the tests that need ${name}: it is not installed.`);
}
