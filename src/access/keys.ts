import { hash, randomBytes } from "node:crypto";
import type { Config, Key } from "../config/types.js";

export function newKey(): string {
  return `dl_${randomBytes(32).toString("base64url")}`;
}

export function hashKey(key: string): string {
  return hash("sha256", key);
}

/** Only hashes are compared, so timing tells nothing about a key. */
export function findKey(config: Config, presented: string | undefined): Key | undefined {
  return presented ? config.keys.get(hashKey(presented)) : undefined;
}
