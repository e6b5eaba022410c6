import { chat } from "./chat.js";
import type { WireFormat } from "./format.js";
import { iryx } from "./iryx.js";
import { openaiDecisions } from "./openai-decisions.js";
import { reax } from "./reax.js";
import { systemone } from "./systemone.js";

export const FORMATS = {
  systemone,
  "openai-decisions": openaiDecisions,
  iryx,
  reax,
  chat,
} satisfies Record<string, WireFormat>;

export type FormatName = keyof typeof FORMATS;
export const FORMAT_NAMES = Object.keys(FORMATS) as FormatName[];

export const BULK_FIELDS: ReadonlySet<string> = new Set(Object.values(FORMATS).map((format) => format.bulkField));
