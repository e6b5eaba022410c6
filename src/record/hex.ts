const HEX_BYTES = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));

/** Four hex digits, several times faster than `toString(16)`. */
export function hex16(value: number): string {
  return `${HEX_BYTES[value >> 8]}${HEX_BYTES[value & 0xff]}`;
}
