import { arrayOf, fields, hasOnly, isAbsent, isString, itemsOf, membersOf, objectOf } from "./raw-json.js";

// Each function gives undefined where systemone cannot say exactly the same.

/** A state has no roles and no parts, so only a single one from the user is one. */
export function stateOf(input: string | undefined): string | undefined {
  if (isString(input)) return input;
  const [first, ...others] = itemsOf(input);
  const message = membersOf(first);
  return others.length === 0 && message.get("role") === '"user"' ? contentOf(message.get("content")) : undefined;
}

export function systemoneQuestion(openai: string): string | undefined {
  const question = membersOf(openai);
  const instructions = contentOf(question.get("instructions"));
  if (!instructions || !hasOnly(question, "type", "name", "instructions", "choices", "levels")) return undefined;
  const type = question.get("type");
  if (type === '"predicate"') return fields({ type: '"noul"', instructions });
  const criteria =
    type === '"choice"' ? optionsOf(question.get("choices")) : type === '"score"' && levelsOf(question.get("levels"));
  return criteria ? fields({ type, instructions, criteria }) : undefined;
}

/** Options are an object's keys there, so they must be text and differ. */
function optionsOf(choices: string | undefined): string | undefined {
  const listed = itemsOf(choices).map(membersOf);
  const options = new Map<string, string>();
  for (const choice of listed) {
    const value = choice.get("value");
    if (isString(value)) options.set(JSON.parse(value), choice.get("description") ?? "null");
  }
  return options.size === listed.length ? objectOf(options) : undefined;
}

/** A level is one value there, and is known by its index. */
function levelsOf(levels: string | undefined): string {
  return arrayOf(
    itemsOf(levels).map((json, index) => {
      const level = membersOf(json);
      const [label, description] = [level.get("label"), level.get("description")];
      if (isAbsent(description)) return label ?? "null";
      return isAbsent(label) || label === `"${index}"` ? description : fields({ label, description });
    }),
  );
}

function contentOf(content: string | undefined): string | undefined {
  if (isString(content)) return content;
  const [first, ...others] = itemsOf(content);
  const part = membersOf(first);
  if (others.length > 0) return undefined;
  if (part.get("type") === '"input_text"') return part.get("text");
  return part.get("type") === '"input_json"' ? part.get("data") : undefined;
}
