/** A string, in JSON text that is scanned from its start. One that is never closed runs to the end. */
export const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"?`;

const STRING_OR_KEY = new RegExp(String.raw`(${STRING})(\s*:)?`, "gs");

/** Valid JSON text with each key, quotes and all, replaced. */
export function replaceKeys(text: string, replace: (quoted: string) => string): string {
  return text.replace(STRING_OR_KEY, (whole, quoted: string, colon?: string) =>
    colon ? `${replace(quoted)}:` : whole,
  );
}
