/** Unicode's quick check for NFC (UAX #15, section 9), which spares nearly all text from being normalised. */

/** Normalising changes neither it nor, because of it, anything before it. */
export const STABLE = 1;
/** A combining mark that is in order unless it follows another. */
export const MARK = 2;
const UNSETTLED = 3;

/** NFC_Quick_Check=Maybe: it may compose with what comes before. A test holds the list against the runtime's Unicode. */
const COMPOSING: [first: number, last: number][] = [
  [0x0300, 0x0345],
  [0x0653, 0x0655],
  [0x093c, 0x093c],
  ...[0x09be, 0x09d7, 0x0b3e, 0x0b56, 0x0b57, 0x0bbe, 0x0bd7, 0x0c56, 0x0cc2, 0x0cd5, 0x0cd6].map(alone),
  ...[0x0d3e, 0x0d57, 0x0dca, 0x0dcf, 0x0ddf, 0x102e, 0x1b35, 0x3099, 0x309a].map(alone),
  [0x1161, 0x11c2],
  // Whole planes of rare scripts, which is where new versions of Unicode add such characters.
  [0x10000, 0x1cfff],
];

function alone(codePoint: number): [number, number] {
  return [codePoint, codePoint];
}

/** By code point: 0 until `kindOf` has been asked. */
export const knownKinds = new Uint8Array(0x110000);

export function kindOf(codePoint: number): number {
  return knownKinds[codePoint] || learn(codePoint);
}

function learn(codePoint: number): number {
  const character = String.fromCodePoint(codePoint);
  const composes = COMPOSING.some(([first, last]) => codePoint >= first && codePoint <= last);
  // The marks of the highest and the lowest class swap places unless a starter stands between them.
  const isStarter = `\u0345${character}\u0334`.normalize("NFD").startsWith("\u0345");
  const kind = composes || character.normalize() !== character ? UNSETTLED : isStarter ? STABLE : MARK;
  knownKinds[codePoint] = kind;
  return kind;
}
