import { type Logger, pino } from "pino";

export type Log = Logger;

export const LOG_LEVELS = ["debug", "info", "warn", "error"] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

/** Logs go to standard error: JSON lines, or plain text on a terminal. */
export async function createLog(level: LogLevel): Promise<Log> {
  const options = {
    level,
    base: null,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (label: string) => ({ level: label }) },
  };
  if (!process.stderr.isTTY) return pino(options, process.stderr);
  const { default: pretty } = await import("pino-pretty");
  return pino(options, pretty({ destination: process.stderr, singleLine: true, translateTime: "SYS:HH:MM:ss" }));
}
