/** UTF-8 for characters beyond ASCII, in little-endian words whose lowest byte is the character's first. */

/** Negative for a malformed or overlong sequence, or a surrogate. */
export function decodeUtf8(word: number): number {
  const second = (word >> 8) & 0x3f;
  if ((word & 0xc0e0) === 0x80c0) {
    const codePoint = ((word & 0x1f) << 6) | second;
    return codePoint < 0x80 ? -1 : codePoint;
  }
  const third = (word >> 16) & 0x3f;
  if ((word & 0xc0c0f0) === 0x8080e0) {
    const codePoint = ((word & 0x0f) << 12) | (second << 6) | third;
    return codePoint < 0x800 || (codePoint & 0xf800) === 0xd800 ? -1 : codePoint;
  }
  if ((word & 0xc0c0c0f8) !== (0x808080f0 | 0)) return -1;
  const codePoint = ((word & 0x07) << 18) | (second << 12) | (third << 6) | ((word >> 24) & 0x3f);
  return codePoint < 0x10000 || codePoint > 0x10ffff ? -1 : codePoint;
}

export function encodeUtf8(codePoint: number): number {
  const last = codePoint & 0x3f;
  if (codePoint < 0x800) return 0x80c0 | (codePoint >> 6) | (last << 8);
  const middle = (codePoint >> 6) & 0x3f;
  if (codePoint < 0x10000) return 0x8080e0 | (codePoint >> 12) | (middle << 8) | (last << 16);
  return 0x808080f0 | (codePoint >> 18) | (((codePoint >> 12) & 0x3f) << 8) | (middle << 16) | (last << 24);
}

export function utf8Length(codePoint: number): number {
  return codePoint < 0x800 ? 2 : codePoint < 0x10000 ? 3 : 4;
}
