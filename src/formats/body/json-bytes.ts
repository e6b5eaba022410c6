export const QUOTE = 0x22;
export const COMMA = 0x2c;
export const COLON = 0x3a;
export const OPEN_ARRAY = 0x5b;
export const CLOSE_ARRAY = 0x5d;
export const OPEN_OBJECT = 0x7b;
export const CLOSE_OBJECT = 0x7d;
export const BACKSLASH = 0x5c;
export const LETTER_D = 0x64;
/** How `null` begins. */
export const LETTER_N = 0x6e;

export const IS_SPACE = byteSet(/[ \t\r\n]/);
/** What a number or a literal is made of, and whatever else would not end one. */
export const IN_SCALAR = byteSet(/[^ \t\r\n",:[\]{}]/);

export function byteSet(pattern: RegExp): Uint8Array {
  return Uint8Array.from({ length: 256 }, (_, byte) => Number(pattern.test(String.fromCharCode(byte))));
}

export function afterSpace(piece: Buffer, start: number): number {
  let at = start;
  while (at < piece.length && IS_SPACE[piece[at] as number] === 1) at++;
  return at;
}

/** Follows one JSON value through the pieces of a body. */
export interface ValueReader {
  /** Gives the place in the piece where the value ends, or -1 if it goes on. */
  take(piece: Buffer, start: number): number;
}

/** The most that a `ValueReader` is given at a time. */
export const PIECE_BYTES = 64 * 1024;
