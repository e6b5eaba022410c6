const DIGITS = Buffer.from("0123456789abcdef");

/** Writes the last `count` hex digits of a 32-bit value. Joining strings instead makes ten times the garbage. */
export function writeHex(bytes: Uint8Array, offset: number, count: number, value: number): void {
  for (let place = 0; place < count; place++) {
    bytes[offset + count - 1 - place] = DIGITS[(value >>> (4 * place)) & 0xf] as number;
  }
}
