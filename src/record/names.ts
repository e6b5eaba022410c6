import { clipped, storable } from "./text.js";

const MAX_NAME_CHARACTERS = 128;

/** A question's name as it is stored. Like a reference or a tag, it is the app's own id, and is never normalised. */
export function questionName(text: string): string {
  return clipped(text, MAX_NAME_CHARACTERS);
}

/** Text that is to be compared with a wording or an option, which are stored in NFC. */
export function optionText(text: string): string {
  return storable(text).normalize("NFC");
}

/** The ways in which text that looks like this may have been sent. */
export function spellingsOf(text: string): string[] {
  const typed = storable(text);
  return [...new Set([typed, typed.normalize("NFC"), typed.normalize("NFD")])];
}
