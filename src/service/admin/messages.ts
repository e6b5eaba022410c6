import type { Config } from "../../config/types.js";

/** What passes between the proxy's thread and the admin thread. */

export interface ThreadSettings {
  config: Config;
  proxyUrl: string;
  logLevel: string;
  isTerminal: boolean;
}

export interface SentRequest {
  id: number;
  url: string;
  method: string;
  headers: Record<string, string>;
  body?: ArrayBuffer;
}

export interface SentReply {
  id: number;
  status: number;
  headers: [name: string, value: string][];
  body: ArrayBuffer | null;
}

export type Order = SentRequest | { config: Config } | "close";
