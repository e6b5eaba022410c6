import type { CallRecord, DecisionEntry } from "./types.js";

const WIDE_FROM = 16;
const MAX_REMEMBERED = 8192;

/** The text of a question, by its name. It is the same from call to call. */
const questions = new Map<string, { entry: DecisionEntry; text: string }>();
/** The text of a noul's answer, by its probability. Vendors round, so there are few. */
const noulAnswers = new Map<number, string>();

/**
 * A record as it is spooled. The questions and the answers of a wide one are each one string, so that Postgres need
 * parse a batch's list of questions only once. See docs/spool-format.md.
 */
export function recordJson(record: CallRecord): string {
  const { decisions } = record;
  if (decisions.length < WIDE_FROM || record.shadow_of) return JSON.stringify(record);
  const fields = JSON.stringify({ ...record, decisions: undefined }).slice(0, -1);
  return `${fields},"questions":"[${decisions.map(questionOf)}]","decisions":"{${decisions.map(answerOf)}}"}`;
}

function questionOf(entry: DecisionEntry): string {
  const key = entry[2] ?? entry[1];
  const known = questions.get(key);
  // A question's id settles its type.
  if (known && known.entry[0] === entry[0] && known.entry[1] === entry[1] && known.entry[2] === entry[2])
    return known.text;
  const question = entry.slice(0, 4) as DecisionEntry;
  return remember(questions, key, { entry: question, text: insideString(JSON.stringify(question)) }).text;
}

/** A row of an array, as Postgres writes one. */
function answerOf(entry: DecisionEntry): string {
  const p = entry[3] === "noul" ? entry[4]?.[0] : undefined;
  const known = p === undefined ? undefined : noulAnswers.get(p);
  if (known) return known;
  const text = entry[4] ? `{\\"${JSON.stringify(entry[4])}\\",${entry[5]},${entry[6]}}` : "{null,null,null}";
  return p === undefined ? text : remember(noulAnswers, p, text);
}

function insideString(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

function remember<Key, Value>(values: Map<Key, Value>, key: Key, value: Value): Value {
  if (values.size >= MAX_REMEMBERED) values.clear();
  values.set(key, value);
  return value;
}
