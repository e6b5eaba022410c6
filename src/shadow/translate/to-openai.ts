import { arrayOf, fields, hasOnly, isAbsent, isString, itemsOf, membersOf } from "./raw-json.js";

// Each function gives undefined where OpenAI's format cannot say exactly the same.

const MAX_OPTIONS = 255;
const MAX_LEVELS = 10;

export function inputOf(state: string | undefined): string | undefined {
  if (isString(state)) return state;
  const content = asJsonPart(state);
  return content && arrayOf([fields({ role: '"user"', content })]);
}

export function openaiQuestion(systemone: string, name: string): string | undefined {
  const question = membersOf(systemone);
  const [wording, criteria] = [question.get("instructions"), question.get("criteria")];
  const instructions = isString(wording) ? wording : asJsonPart(wording);
  if (!instructions || !hasOnly(question, "type", "instructions", "criteria")) return undefined;
  const common = { name: JSON.stringify(name), instructions };
  const type = question.get("type");
  // A predicate has no place for what yes and no mean.
  if (type === '"noul"') return hasOnly(membersOf(criteria)) ? fields({ type: '"predicate"', ...common }) : undefined;
  if (type === '"choice"') {
    const choices = described("value", optionsOf(criteria), MAX_OPTIONS);
    return choices && fields({ type, ...common, choices });
  }
  const byIndex = itemsOf(criteria).map((description, index): Described => [`"${index}"`, description]);
  const levels = described("label", byIndex, MAX_LEVELS);
  return type === '"score"' ? levels && fields({ type, ...common, levels }) : undefined;
}

type Described = [name: string, description?: string];

function optionsOf(criteria: string | undefined): Described[] {
  const listed = new Set(itemsOf(criteria).map((label) => JSON.stringify(JSON.parse(label))));
  if (listed.size > 0) return [...listed].map((label) => [label]);
  return [...membersOf(criteria)].map(([option, description]) => [JSON.stringify(option), description]);
}

function described(key: "value" | "label", entries: Described[], most: number): string | undefined {
  const areText = entries.every(
    ([name, description]) => isString(name) && (isAbsent(description) || isString(description)),
  );
  if (!areText || entries.length < 2 || entries.length > most) return undefined;
  return arrayOf(
    entries.map(([name, description]) =>
      fields({ [key]: name, description: isString(description) ? description : undefined }),
    ),
  );
}

/** `input_json` takes an object, or an array of objects. */
function asJsonPart(data: string | undefined): string | undefined {
  const values = data?.[0] === "[" ? itemsOf(data) : [data];
  const fits = values.length > 0 && values.every((value) => value?.[0] === "{");
  return fits ? arrayOf([fields({ type: '"input_json"', data })]) : undefined;
}
