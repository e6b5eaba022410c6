/** Proves of a long decimal that it is already canonical, which costs a twentieth of parsing and printing it. */

const [POINT, ZERO] = [0x2e, 0x30];
/** Up to here a power of ten is exact. */
const MAX_SCALE = 1e22;
/** Far more than the arithmetic below can be out by. */
const MARGIN = 1.001;

/**
 * Whether these digits, which have a fraction that ends in no zero, are surely the shortest that give their double, and
 * the nearest to it. Distances are counted in units of the last digit.
 */
export function isShortest(text: Buffer, start: number, point: number, end: number): boolean {
  // 17 digits are too many for one double, but the last eight and those before them are each exact.
  const split = end - point > 8 ? end - 8 : end - 9;
  const high = integerIn(text, start, split) * 1e8;
  const low = integerIn(text, split, end);
  let scale = 1;
  for (let at = point + 1; at < end; at++) scale *= 10;
  if (high >= 1e17 || scale > MAX_SCALE) return false;
  // Any 15 digits survive the round trip.
  if (high < 1e15) return true;

  const guess = (high + low) / scale;
  const guessMiss = high - guess * scale + low - errorOfProduct(guess, scale);
  const value = guess + guessMiss / scale;
  const miss = guessMiss - (value - guess) * scale;
  const shorterBelow = miss - (low % 10);
  return (
    Math.abs(miss) * MARGIN < 0.5 &&
    value + (miss * MARGIN) / scale === value &&
    value + shorterBelow / MARGIN / scale !== value &&
    value + (shorterBelow + 10) / MARGIN / scale !== value
  );
}

function integerIn(text: Buffer, start: number, end: number): number {
  let integer = 0;
  for (let at = start; at < end; at++) if (text[at] !== POINT) integer = integer * 10 + ((text[at] as number) - ZERO);
  return integer;
}

/** What rounding takes from `a * b`, exactly (Dekker, 1971). */
function errorOfProduct(a: number, b: number): number {
  const aHigh = upperHalf(a);
  const bHigh = upperHalf(b);
  return aHigh * bHigh - a * b + aHigh * (b - bHigh) + (a - aHigh) * bHigh + (a - aHigh) * (b - bHigh);
}

function upperHalf(value: number): number {
  const spread = value * (2 ** 27 + 1);
  return spread - (spread - value);
}
