// Values stay JSON text from the app's request to the candidate's. Parsing would round long integers and reorder keys.

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],]/g;
const KEY = /^("[^"\\]*(?:\\.[^"\\]*)*")\s*:\s*/;

export const isString = (json: string | undefined): json is string => json?.[0] === '"';
export const isAbsent = (json: string | undefined): json is undefined | "null" => json === undefined || json === "null";

/** The items of an array, or none for any other value. */
export function itemsOf(json: string | undefined): string[] {
  return json?.[0] === "[" ? splitAtCommas(json) : [];
}

/** The members of an object, or none for any other value. */
export function membersOf(json: string | undefined): Map<string, string> {
  const members = new Map<string, string>();
  for (const member of json?.[0] === "{" ? splitAtCommas(json) : []) {
    const [keyAndColon = "", key = '""'] = KEY.exec(member) ?? [];
    members.set(JSON.parse(key), member.slice(keyAndColon.length));
  }
  return members;
}

/** An undefined member is left out. */
export function objectOf(members: Iterable<[key: string, json: string | undefined]>): string {
  const present = [...members].filter(([, json]) => json !== undefined);
  return `{${present.map(([key, json]) => `${JSON.stringify(key)}:${json}`).join(",")}}`;
}

export function fields(members: Record<string, string | undefined>): string {
  return objectOf(Object.entries(members));
}

export function arrayOf(items: string[]): string {
  return `[${items.join(",")}]`;
}

export function hasOnly(members: Map<string, string>, ...keys: string[]): boolean {
  return [...members].every(([key, json]) => keys.includes(key) || json === "null");
}

function splitAtCommas(container: string): string[] {
  const parts: string[] = [];
  let depth = 0;
  let start = 1;
  for (const { 0: token, index } of container.matchAll(TOKEN)) {
    if (token === "{" || token === "[") depth++;
    else if (token === "}" || token === "]") depth--;
    if (depth > (token === "," ? 1 : 0)) continue;
    parts.push(container.slice(start, index).trim());
    start = index + 1;
  }
  return parts.filter(Boolean);
}
