import type { FormatName } from "../formats/index.js";
import type { Price } from "../record/types.js";

export interface Preset {
  url: string;
  format: FormatName;
  maxBodyMb: number;
  /** List prices of late October 2026, by exact served id: a new version has no cost until it is priced. */
  prices?: Record<string, Price>;
  isLocalRuntime?: boolean;
  appSetting?: string;
  decisionPath?: string;
}

const JEV_PRICE = { input: 0.042, output: 0 };

export const PRESETS = {
  typesafe: {
    url: "https://api.typesafe.ai",
    format: "systemone",
    maxBodyMb: 32,
    prices: { "jev-1.13.0": JEV_PRICE, "jev-1.14.0": JEV_PRICE },
  },
  openai: {
    url: "https://api.openai.com",
    format: "openai-decisions",
    maxBodyMb: 32,
    prices: {
      "gpt-6-luna": {
        input: 0.1,
        cached_input: 0.01,
        cache_write: 0.125,
        output: 0,
        long_context: { above_tokens: 272_000, multiplier: 2 },
      },
    },
  },
  ollaya: { url: "http://127.0.0.1:11435", format: "systemone", maxBodyMb: 8, isLocalRuntime: true },
  ollama: {
    url: "http://127.0.0.1:11434",
    format: "systemone",
    maxBodyMb: 32,
    isLocalRuntime: true,
    appSetting: 'new Ollama({ host: "{url}" })',
  },
  openrouter: { url: "https://openrouter.ai/api", format: "systemone", maxBodyMb: 32 },
} satisfies Record<string, Preset>;

export const PRESET_NAMES = Object.keys(PRESETS) as (keyof typeof PRESETS)[];

export function presetNamed(name: string): Preset | undefined {
  return Object.hasOwn(PRESETS, name) ? PRESETS[name as keyof typeof PRESETS] : undefined;
}
