const GAP = "…";
/** How many of the places where a value parts from others are shown, the deepest first. */
const MAX_DIFFERENCES = 3;
const CHARACTERS_BEFORE = 6;
const CHARACTERS_AFTER = 12;

/**
 * Gives the function that cuts these values to about `length` characters. It keeps each one's start, its end, and the
 * places where it differs from the others, so that values that share a long prefix or suffix can be told apart.
 */
export function shortener(values: (string | null | undefined)[], length = 60): (value: string) => string {
  const sorted = [...new Set(values.filter((value) => typeof value === "string"))].sort();
  const sharedWithNext = sorted.slice(1).map((next, place) => sharedLength(sorted[place] as string, next));
  return (value) => {
    if (value.length <= length) return value;
    const edge = Math.floor(length / 3);
    const around = differences(sharedWithNext, sorted.indexOf(value)).map(
      (at): Span => [at - CHARACTERS_BEFORE, at + CHARACTERS_AFTER],
    );
    const start = around.some(([from, to]) => to > edge && from < value.length - edge) ? edge : length - edge;
    return joined(value, [[0, start], ...around, [value.length - edge, value.length]]);
  };
}

type Span = [from: number, to: number];

function sharedLength(one: string, other: string): number {
  let length = 0;
  while (length < one.length && one[length] === other[length]) length++;
  return length;
}

/** In a sorted list, two values share as much as the least that any neighbours between them share. */
function differences(sharedWithNext: number[], place: number): number[] {
  if (place < 0) return [];
  const places = new Set<number>();
  for (const outwards of [sharedWithNext.slice(0, place).reverse(), sharedWithNext.slice(place)]) {
    let least = Number.POSITIVE_INFINITY;
    for (const shared of outwards) {
      least = Math.min(least, shared);
      places.add(least);
    }
  }
  return [...places].sort((a, b) => b - a).slice(0, MAX_DIFFERENCES);
}

function joined(value: string, spans: Span[]): string {
  // A cut falls between characters, never inside a surrogate pair.
  const whole = (at: number): number => ((value.codePointAt(at - 1) ?? 0) > 0xffff ? at + 1 : at);
  let text = "";
  let shownUntil = 0;
  for (const [from, to] of spans.sort(([a], [b]) => a - b)) {
    if (to <= shownUntil) continue;
    const skips = from > shownUntil + 2;
    text += (skips ? GAP : "") + value.slice(skips ? whole(from) : shownUntil, whole(to));
    shownUntil = whole(to);
  }
  return text;
}
