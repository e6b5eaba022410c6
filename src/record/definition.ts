import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { canonicalJson } from "./canonical.js";
import { withoutImages } from "./images.js";
import type { Definition } from "./types.js";

export interface IdentifiedQuestion {
  questionId: string;
  /** The canonical definition, as hashed and as stored. */
  json: string;
}

/** Throws a RangeError for a definition that is nested too deep. */
export function identify(definition: Definition): IdentifiedQuestion {
  const json = canonicalJson(definition, withoutImages);
  return { questionId: `q_${hash("sha256", json).slice(0, 32)}`, json };
}

const CACHE_ENTRIES = 4096;
const CACHE_CHARACTERS = 4 * 1024 * 1024;

/** Undefined for a definition that is nested too deep. */
export type Identifier = (definition: Definition) => IdentifiedQuestion | undefined;

/** `identify`, remembering recent questions. The key is the whole definition, so a hit is never wrong. */
export function createIdentifier(): Identifier {
  const known = new LRUCache<string, IdentifiedQuestion>({
    max: CACHE_ENTRIES,
    maxSize: CACHE_CHARACTERS,
    sizeCalculation: (question, key) => key.length + question.json.length,
  });
  return (definition) => {
    try {
      const key = JSON.stringify(definition);
      let question = known.get(key);
      if (!question) {
        question = identify(definition);
        known.set(key, question);
      }
      return question;
    } catch (error) {
      if (error instanceof RangeError) return undefined;
      throw error;
    }
  };
}
