import { type Logger, pino } from "pino";

export type Log = Logger;

export const LOG_LEVELS = ["debug", "info", "warn", "error"] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

/** Logs go to standard error: JSON lines, or plain text on a terminal. */
export async function createLog(level: string, isTerminal = process.stderr.isTTY): Promise<Log> {
  const options = {
    level,
    base: null,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (label: string) => ({ level: label }) },
  };
  if (!isTerminal) return pino(options, process.stderr);
  const { default: pretty } = await import("pino-pretty");
  return pino(options, pretty({ destination: process.stderr, singleLine: true, translateTime: "SYS:HH:MM:ss" }));
}

/** Warns of the first event of a kind, and again at most every ten minutes. Metrics count them all. */
export type ThrottledLog = (kind: string, fields: object, message: string) => void;

const QUIET_MS = 600_000;

export function throttled(log: Log): ThrottledLog {
  const lastLogged = new Map<string, number>();
  return (kind, fields, message) => {
    const now = performance.now();
    if (now - (lastLogged.get(kind) ?? -QUIET_MS) < QUIET_MS) return;
    lastLogged.set(kind, now);
    log.warn(fields, message);
  };
}
