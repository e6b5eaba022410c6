import type { Eventually } from "../proxy/tap.js";

/** Goes on at once when the value is already there, as it is for a small plain body. */
export function after<T, R>(value: Eventually<T>, next: (value: T) => R): R | Promise<Awaited<R>> {
  return value instanceof Promise ? (value.then(next) as Promise<Awaited<R>>) : next(value);
}
