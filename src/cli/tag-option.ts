import { InvalidArgumentError } from "commander";
import type { Tag } from "../store/erasure/filter.js";

export function parseTag(text: string): Tag {
  const [, key, value] = /^([\w.-]+)=(.*)$/s.exec(text) ?? [];
  if (key === undefined || value === undefined) throw new InvalidArgumentError("Write it as customer=c-17.");
  return { key, value };
}
