import type { FormatName } from "../formats/index.js";

export interface Preset {
  url: string;
  format: FormatName;
  maxBodyMb: number;
  /** The vendor's id among the list prices. */
  priceList?: string;
  isLocalRuntime?: boolean;
  appSetting?: string;
}

export const PRESETS = {
  typesafe: { url: "https://api.typesafe.ai", format: "systemone", maxBodyMb: 32, priceList: "typesafe" },
  openai: { url: "https://api.openai.com", format: "openai-decisions", maxBodyMb: 32, priceList: "openai" },
  ollaya: { url: "http://127.0.0.1:11435", format: "systemone", maxBodyMb: 8, isLocalRuntime: true },
  ollama: {
    url: "http://127.0.0.1:11434",
    format: "systemone",
    maxBodyMb: 32,
    isLocalRuntime: true,
    appSetting: 'new Ollama({ host: "{url}" })',
  },
  openrouter: { url: "https://openrouter.ai/api", format: "systemone", maxBodyMb: 32, priceList: "openrouter" },
  anthropic: {
    url: "https://api.anthropic.com",
    format: "chat",
    maxBodyMb: 32,
    priceList: "anthropic",
    appSetting: "ANTHROPIC_BASE_URL={url}",
  },
  gemini: { url: "https://generativelanguage.googleapis.com", format: "gemini", maxBodyMb: 32, priceList: "google" },
  vercel: { url: "https://ai-gateway.vercel.sh", format: "vercel", maxBodyMb: 32 },
  cloudflare: { url: "https://api.cloudflare.com", format: "cloudflare", maxBodyMb: 32, priceList: "cloudflare" },
} satisfies Record<string, Preset>;

export const PRESET_NAMES = Object.keys(PRESETS) as (keyof typeof PRESETS)[];

export function presetNamed(name: string): Preset | undefined {
  return Object.hasOwn(PRESETS, name) ? PRESETS[name as keyof typeof PRESETS] : undefined;
}
