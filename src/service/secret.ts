import { hash, randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Config } from "../config/types.js";
import { UserError } from "../errors.js";
import { syncFolder } from "../spool/open-segment.js";

/** The secret behind `state_hash`: the configured one, else the data folder's, made once. Hold the folder's lock. */
export async function loadSecret({ secret, dataDir }: Config): Promise<string> {
  if (secret) return secret;
  const file = join(dataDir, "secret");
  if (!existsSync(file)) {
    await writeFile(`${file}.new`, `${randomBytes(32).toString("hex")}\n`, { mode: 0o600, flush: true });
    await rename(`${file}.new`, file);
    await syncFolder(dataDir);
  }
  const stored = (await readFile(file, "utf8")).trim();
  if (!stored) throw new UserError(`${file} is empty: restore it, or delete it to have a new secret made`);
  return stored;
}

/** Tells secrets apart without storing them. */
export function fingerprintOf(secret: string): string {
  return hash("sha256", `decilog secret\n${secret}`).slice(0, 16);
}
