import { hash } from "node:crypto";
import { jsonEqual } from "../formats/json.js";
import type { Definition } from "../formats/types.js";
import { canonicalJson } from "./canonical.js";
import { mayHoldImagePart, withoutImageParts, withoutImages } from "./images.js";

export interface IdentifiedQuestion {
  questionId: string;
  /** The canonical definition, as hashed and as stored. */
  json: string;
  /** `json` holds none of the question's words. */
  hidden?: true;
}

/** Throws a RangeError for a definition that is nested too deep. */
export function identify(definition: Definition): IdentifiedQuestion {
  let json = canonicalJson(definition, withoutImages);
  if (mayHoldImagePart(json)) json = canonicalJson(withoutImageParts(definition), withoutImages);
  return { questionId: `q_${hash("sha256", json).slice(0, 32)}`, json };
}

/** Undefined for a definition that is nested too deep. */
export type Identifier = (definition: Definition) => IdentifiedQuestion | undefined;

const CACHE_ENTRIES = 4096;
const CACHE_CHARACTERS = 1024 * 1024;

/**
 * `identify`, remembering recent questions. The wording only finds a candidate: a hit compares the whole definition,
 * so it is never wrong.
 */
export function createIdentifier(): Identifier {
  const byWording = new Map<string, { definition: Definition; question: IdentifiedQuestion }>();
  let characters = 0;

  const lookUp = (definition: Definition): IdentifiedQuestion => {
    const { instructions } = definition;
    const wording = typeof instructions === "string" ? instructions : JSON.stringify(instructions);
    const known = byWording.get(wording);
    if (known && jsonEqual(known.definition, definition)) return known.question;

    const question = identify(definition);
    // Image bytes are not to linger in memory.
    if (question.json.length > CACHE_CHARACTERS || question.json.includes("<image>")) return question;
    // Starting afresh costs each standing question one miss, which is less than keeping an order costs every hit.
    characters += question.json.length;
    if (characters > CACHE_CHARACTERS || byWording.size >= CACHE_ENTRIES) {
      byWording.clear();
      characters = question.json.length;
    }
    byWording.set(wording, { definition, question });
    return question;
  };

  return (definition) => {
    try {
      return lookUp(definition);
    } catch (error) {
      if (error instanceof RangeError) return undefined;
      throw error;
    }
  };
}
