import type { JsonDocument } from "../formats/body/document.js";

const DATA_URL = /^data:[^,]*;base64,/;
const IMAGE_REFERENCE = /<image:[0-9a-fA-F]{32}>/g;

/** Image bytes are never stored, and a reference is minted anew for each call: neither is part of a question. */
export function withoutImages(text: string): string {
  if (DATA_URL.test(text)) return "<image>";
  return text.includes("<image:") ? text.replace(IMAGE_REFERENCE, "<image>") : text;
}

export function holdsDataUrl({ root, text }: JsonDocument): boolean {
  // Only an escape could hide these letters.
  if (!text.includes("base64") && !text.includes("\\u00")) return false;
  const pending = [root];
  for (let value = pending.pop(); value !== undefined; value = pending.pop()) {
    if (typeof value === "string" && DATA_URL.test(value)) return true;
    if (typeof value === "object" && value !== null) for (const item of Object.values(value)) pending.push(item);
  }
  return false;
}
