const DIGITS = Buffer.from("0123456789abcdef");

/** Writes the last `count` hex digits of a 32-bit value. Joining strings instead makes ten times the garbage. */
export function writeHex(bytes: Uint8Array, offset: number, count: number, value: number): void {
  for (let place = 0; place < count; place++) {
    bytes[offset + count - 1 - place] = DIGITS[(value >>> (4 * place)) & 0xf] as number;
  }
}

const PAIRS = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));

/** Four hex digits, several times faster than `toString(16)`. */
export function hex16(value: number): string {
  return `${PAIRS[value >> 8]}${PAIRS[value & 0xff]}`;
}
