import { cpSync } from "node:fs";
import { join } from "node:path";

/** Creating an embedded database takes seconds, so tests of anything else start from a copy of the run's empty one. */
export function copyEmptyDatabase(dataDir) {
  const template = process.env.DECILOG_TEST_TEMPLATE;
  if (template) cpSync(join(template, "postgres"), join(dataDir, "postgres"), { recursive: true });
}
