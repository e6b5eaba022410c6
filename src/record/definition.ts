import { hash } from "node:crypto";
import { isObject, type Json, jsonEqual } from "../formats/json.js";
import type { Definition } from "../formats/types.js";
import { canonicalJson } from "./canonical/json.js";
import { mayHoldImagePart, withoutImageParts, withoutImages } from "./images.js";

export interface IdentifiedQuestion {
  questionId: string;
  /** The canonical definition, as hashed and as stored. */
  json: string;
  /** `json` holds none of the question's words. */
  hidden?: true;
}

const MAX_RECENT_CHARACTERS = 1024 * 1024;

/** The wording only finds a candidate: a hit compares the whole definition, so it is never wrong. */
const recent = new Map<string, { definition: Definition; question: IdentifiedQuestion }>();
let recentCharacters = 0;

/** Undefined for a definition that is nested too deep. */
export function identify(definition: Definition): IdentifiedQuestion | undefined {
  try {
    const { instructions } = definition;
    const wording = typeof instructions === "string" ? instructions : JSON.stringify(instructions);
    const known = recent.get(wording);
    if (known && jsonEqual(known.definition, definition)) return known.question;
    const json = canonicalJson(storedText(definition));
    const question = { questionId: `q_${hash("sha256", json).slice(0, 32)}`, json };
    remember(wording, definition, question);
    return question;
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** As the spool holds it and `write_batch` takes it. */
export function definitionJson({ questionId, json }: IdentifiedQuestion): string {
  return `{"question_id":"${questionId}","definition":${json}}`;
}

function remember(wording: string, definition: Definition, question: IdentifiedQuestion): void {
  const { json } = question;
  // Image bytes are not to linger in memory.
  if (json.length > MAX_RECENT_CHARACTERS || json.includes("<image>")) return;
  // Starting afresh costs each standing question one miss, which is less than keeping an order costs every hit.
  recentCharacters += json.length;
  if (recentCharacters > MAX_RECENT_CHARACTERS) {
    recent.clear();
    recentCharacters = json.length;
  }
  recent.set(wording, { definition, question });
}

function storedText(definition: Definition): string {
  const text = JSON.stringify(definition);
  const mayHoldImage = /data:|<image:|:\/\//.test(text) || mayHoldImagePart(text);
  return mayHoldImage ? JSON.stringify(withoutImageParts(definition), withoutImagesInText) : text;
}

function withoutImagesInText(_key: string, value: Json): Json {
  if (typeof value === "string") return withoutImages(value);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [withoutImages(key), item]));
}
