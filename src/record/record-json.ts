import type { CallRecord, DecisionEntry } from "./types.js";

const WIDE_FROM = 16;
const MAX_RECENT_DECISIONS = 16_384;
/** Vendors round to four decimals at most. */
const NOUL_STEPS = 10_000;

/** The text of a list of questions, by its first one's id. It is the same from call to call. */
const recentLists = new Map<string | undefined, { decisions: DecisionEntry[]; text: string }>();
let recentDecisions = 0;
/** The text of a noul's answer, by its probability in steps. */
const noulAnswers: (string | undefined)[] = Array(NOUL_STEPS + 1).fill(undefined);

/**
 * A record as it is spooled. The questions and the answers of a wide one are each one string, so that Postgres need
 * parse a batch's list of questions only once. See docs/spool-format.md.
 */
export function recordJson(record: CallRecord): string {
  const { decisions } = record;
  if (decisions.length < WIDE_FROM || record.shadow_of) return JSON.stringify(record);
  const fields = JSON.stringify({ ...record, decisions: undefined }).slice(0, -1);
  return `${fields},"questions":${questionsOf(decisions)},"decisions":"{${decisions.map(answerOf).join()}}"}`;
}

function questionsOf(decisions: DecisionEntry[]): string {
  const key = decisions[0]?.[1];
  const known = recentLists.get(key);
  if (known && askTheSame(known.decisions, decisions)) return known.text;
  const text = JSON.stringify(JSON.stringify(decisions.map((entry) => entry.slice(0, 4))));
  recentDecisions += decisions.length;
  recentLists.set(key, { decisions, text });
  if (recentDecisions > MAX_RECENT_DECISIONS) {
    recentLists.clear();
    recentDecisions = 0;
  }
  return text;
}

/** A question's id settles its type. */
function askTheSame(these: DecisionEntry[], those: DecisionEntry[]): boolean {
  const isSame = (a: DecisionEntry, b?: DecisionEntry): boolean => a[0] === b?.[0] && a[1] === b[1] && a[2] === b[2];
  return these.length === those.length && these.every((entry, index) => isSame(entry, those[index]));
}

function answerOf(entry: DecisionEntry): string {
  const p = entry[3] === "noul" ? entry[4]?.[0] : undefined;
  const step = Math.round((p ?? 0) * NOUL_STEPS);
  if (step / NOUL_STEPS !== p) return rowOf(entry);
  noulAnswers[step] ??= rowOf(entry);
  return noulAnswers[step];
}

/** A row of an array, as Postgres writes one. */
function rowOf([, , , , probabilities, index, share]: DecisionEntry): string {
  return probabilities ? `{\\"${JSON.stringify(probabilities)}\\",${index},${share}}` : "{null,null,null}";
}
