import type { Json } from "../../formats/json.js";
import type { Definition, QuestionType } from "../../formats/types.js";
import { shortHash } from "../../record/hidden-wording.js";
import { cellText } from "../output/text.js";

const YES = /^(true|t|yes|y|1(\.0+)?)$/i;
const NO = /^(false|f|no|n|0(\.0+)?)$/i;
const TRUE_OR_FALSE = /^(true|false)$/i;
const INDEX = /^(0|[1-9]\d{0,8})([.,]0+)?$/;

/**
 * A CSV cell as the label that its question takes. Text that fits nothing stays text, for the store to turn down.
 * Throws a RangeError when the meaning hangs on a type that is not known.
 */
export function labelFrom(text: string, definition: Definition | undefined, fallback?: QuestionType): Json {
  const truth = YES.test(text) ? true : NO.test(text) ? false : undefined;
  const index = INDEX.test(text) ? Number.parseInt(text, 10) : undefined;
  if (definition?.type === "choice" && "hidden" in definition) {
    const isOption = (value: Json): boolean =>
      definition.options.some((option) => "hash" in option && option.hash === shortHash(cellText(value)));
    return [text, text.toLowerCase(), truth ?? text].find(isOption) ?? index ?? text;
  }
  if (definition?.type === "choice") {
    const values = definition.options.map(({ value }) => value);
    return values[placeOf(text, values) ?? -1] ?? (truth !== undefined && values.includes(truth) ? truth : text);
  }
  if (definition?.type === "score") {
    const names = definition.levels.map(({ label, description }) => label ?? description);
    const named = placeOf(text, names);
    if (index === undefined || named === undefined || named === index) return index ?? named ?? text;
    // With levels called 1 to 5, a 3 is either the third or the fourth.
    if (fallback === "score") return index;
    throw new RangeError(
      `"${text}" is also the name of level ${named}; if labels are indexes from 0, say --type score`,
    );
  }
  const type = definition?.type ?? fallback;
  if (type === "noul") return truth ?? text;
  if (type === "score") return index ?? text;
  if (type === "choice") return text;
  if (truth === undefined) return index ?? text;
  if (TRUE_OR_FALSE.test(text)) return truth;
  throw new RangeError(`the question is not recorded yet, so "${text}" is ambiguous; say --type noul, choice or score`);
}

/** JSON says what type a label is, but a table that is turned into JSON often has a level, true or false as text. */
export function labelFromJson(text: string, definition: Definition | undefined, fallback?: QuestionType): Json {
  const type = definition?.type ?? fallback;
  if (type === "score" || (type === "noul" && TRUE_OR_FALSE.test(text)))
    return labelFrom(text.trim(), definition, fallback);
  // A number names an option as well as a level.
  return type === undefined && /^(0|[1-9]\d{0,8})$/.test(text) ? Number(text) : text;
}

/** Where a text stands among names: spelt exactly so, or else as the only one that differs in letter case. */
function placeOf(text: string, names: Json[]): number | undefined {
  const spellings = names.map(cellText);
  if (spellings.includes(text)) return spellings.indexOf(text);
  const folded = spellings.map((name) => name.trim().toLowerCase());
  const place = folded.indexOf(text.toLowerCase());
  return place >= 0 && place === folded.lastIndexOf(text.toLowerCase()) ? place : undefined;
}
