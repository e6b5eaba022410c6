import { setImmediate as nextTurn } from "node:timers/promises";
import type { Eventually } from "../proxy/tap.js";

/** Goes on at once when the value is already there, as it is for a small plain body. */
export function after<T, R>(value: Eventually<T>, next: (value: T) => R): R | Promise<Awaited<R>> {
  return value instanceof Promise ? (value.then(next) as Promise<Awaited<R>>) : next(value);
}

let turnEnd: Promise<void> | undefined;

/**
 * Waits for the end of this turn of the event loop. Work that many calls do there runs back to back, with its code in
 * the processor's caches; between the turn's system calls it costs up to twice as much (ADR 12).
 */
export function endOfTurn(): Promise<void> {
  turnEnd ??= nextTurn().then(() => {
    turnEnd = undefined;
  });
  return turnEnd;
}
