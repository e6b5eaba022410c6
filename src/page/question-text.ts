import { isObject, type Json } from "../formats/json.js";
import type { Definition } from "../formats/types.js";

export interface Option {
  /** As the `answers` view and an outcome spell it. */
  answer: string;
  description: string;
}

/** Vendors take any JSON where text is usual. */
export function asText(value: Json): string {
  if (value === null) return "";
  return typeof value === "string" ? value : JSON.stringify(value, null, 2);
}

/** Empty for a question that was sent with a name alone. */
export function instructionsOf({ instructions }: Definition): string {
  return isObject(instructions) && "$name" in instructions ? "" : asText(instructions);
}

/** In the order of `answer_index`. */
export function optionsOf(definition: Definition): Option[] {
  switch (definition.type) {
    case "noul":
      return (["true", "false"] as const).map((answer) => ({ answer, description: asText(definition.noul[answer]) }));
    case "choice":
      return definition.options.map(({ value, description }) => ({
        answer: asText(value),
        description: asText(description),
      }));
    case "score":
      return definition.levels.map(({ label, description }, index) => ({
        answer: String(index),
        description: [label, description].map(asText).filter(Boolean).join(": "),
      }));
  }
}

/** A question need not have a name. */
export function titleOf({
  question_name,
  question_id,
}: {
  question_name?: string | null;
  question_id: string;
}): string {
  return question_name || question_id.slice(0, 10);
}

export function modelName({ model_served }: { model_served: string | null }): string {
  return model_served ?? "unnamed model";
}
