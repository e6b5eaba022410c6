import { chat } from "./dialects/chat.js";
import { cloudflare } from "./dialects/cloudflare.js";
import { gemini } from "./dialects/gemini.js";
import { iryx } from "./dialects/iryx.js";
import { openaiDecisions } from "./dialects/openai-decisions.js";
import { reax } from "./dialects/reax.js";
import { systemone } from "./dialects/systemone.js";
import { vercel } from "./dialects/vercel.js";
import type { WireFormat } from "./format.js";

export const FORMATS = {
  systemone,
  "openai-decisions": openaiDecisions,
  iryx,
  reax,
  gemini,
  vercel,
  cloudflare,
  chat,
} satisfies Record<string, WireFormat>;

export type FormatName = keyof typeof FORMATS;
export const FORMAT_NAMES = Object.keys(FORMATS) as FormatName[];

/** Vercel's gateway takes the model's name from this request header. */
export const MODEL_HEADER = "ai-model-id";
