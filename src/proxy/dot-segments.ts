const DOT = /%(25)*2e/gi;
const HIDDEN_SLASH = /\\|%(?:25)*(?:2f|5c)/i;

/**
 * Whether any server could resolve the path to one above its start (RFC 3986 section 5.2.4). Servers differ on
 * escapes, backslashes, `;` and empty segments, so each counts in whichever way climbs furthest.
 */
export function climbsOut(pathAndQuery: string): boolean {
  const path = (pathAndQuery.split("?", 1)[0] as string).replace(DOT, ".");
  if (!path.includes("..")) return false;
  let depth = 0;
  for (const segment of path.split("/")) {
    const pieces = segment.split(HIDDEN_SLASH).map((piece) => piece.split(/[;#]|%3b|%00/i, 1)[0]);
    const climbs = pieces.filter((piece) => piece === "..").length;
    if (climbs > 0) depth -= climbs;
    else if (pieces.some((piece) => piece !== "" && piece !== ".")) depth++;
    if (depth < 0) return true;
  }
  return false;
}
