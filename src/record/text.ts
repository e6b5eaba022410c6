/** Postgres stores neither NUL nor a lone surrogate. */
export function storable(text: string): string {
  const wellFormed = text.toWellFormed();
  return wellFormed.includes("\0") ? wellFormed.replaceAll("\0", "\ufffd") : wellFormed;
}

/** Storable text of at most `maxCharacters` code points. */
export function clipped(text: string, maxCharacters: number): string {
  if (text.length <= maxCharacters) return storable(text);
  return storable([...text.slice(0, maxCharacters * 2)].slice(0, maxCharacters).join(""));
}

/** By UTF-16 code units, as RFC 8785 sorts keys. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a !== b);
}
