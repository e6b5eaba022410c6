import { crc32 } from "node:zlib";

const MAX_REMEMBERED_CALLS = 1_000_000;

/** A repeatable stream of numbers in (0, 1): a counter through MurmurHash3's finaliser. */
export function seededRandom(seed: number): () => number {
  let counter = seed;
  return () => {
    counter = (counter + 0x9e3779b9) | 0;
    let bits = Math.imul(counter ^ (counter >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return (((bits ^ (bits >>> 16)) >>> 0) + 0.5) / 2 ** 32;
  };
}

/**
 * Gives each call random numbers of its own. They follow from what it asks and from how often that has been asked, so
 * the order in which concurrent calls arrive changes nothing.
 */
export function luckOfCalls(seed: number): (asked: unknown) => () => number {
  const timesAsked = new Map<number, number>();
  const streamFor = (asked: unknown): (() => number) => {
    const key = crc32(JSON.stringify(asked), seed);
    const times = timesAsked.get(key) ?? 0;
    if (timesAsked.size >= MAX_REMEMBERED_CALLS) timesAsked.clear();
    timesAsked.set(key, times + 1);
    return seededRandom(crc32(String(times), key));
  };
  return (asked) => {
    let stream: (() => number) | undefined;
    // Most calls leave nothing to chance, and are not hashed.
    return () => {
      stream ??= streamFor(asked);
      return stream();
    };
  };
}
