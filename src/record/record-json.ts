import type { CallRecord, DecisionEntry } from "./types.js";

/** With fewer decisions than this, `JSON.stringify` is as fast. */
const MANY_DECISIONS = 16;
const MAX_REMEMBERED = 8192;

/** The text of a decision up to its probabilities, by its name. It is the same from call to call. */
const heads = new Map<string, { entry: DecisionEntry; text: string }>();
/** The rest of a noul's text, by its probability. Vendors round, so there are few. */
const noulTails = new Map<number, string>();

/** What `JSON.stringify` gives, in a fraction of its time for a call with hundreds of questions. */
export function recordJson(record: CallRecord): string {
  if (record.decisions.length < MANY_DECISIONS) return JSON.stringify(record);
  const pieces = [JSON.stringify({ ...record, decisions: undefined }).slice(0, -1)];
  for (const entry of record.decisions)
    pieces.push(pieces.length === 1 ? ',"decisions":[' : ",", headOf(entry), tailOf(entry));
  pieces.push("]}");
  return pieces.join("");
}

function headOf(entry: DecisionEntry): string {
  const key = entry[2] ?? entry[1];
  const known = heads.get(key);
  // A question's id settles its type.
  if (known && known.entry[0] === entry[0] && known.entry[1] === entry[1] && known.entry[2] === entry[2])
    return known.text;
  const head = entry.slice(0, 4) as DecisionEntry;
  return remember(heads, key, { entry: head, text: `${JSON.stringify(head).slice(0, -1)},` }).text;
}

function tailOf(entry: DecisionEntry): string {
  const p = entry[3] === "noul" ? entry[4]?.[0] : undefined;
  const known = p === undefined ? undefined : noulTails.get(p);
  if (known) return known;
  const text = JSON.stringify(entry.slice(4)).slice(1);
  return p === undefined ? text : remember(noulTails, p, text);
}

function remember<Key, Value>(values: Map<Key, Value>, key: Key, value: Value): Value {
  if (values.size >= MAX_REMEMBERED) values.clear();
  values.set(key, value);
  return value;
}
