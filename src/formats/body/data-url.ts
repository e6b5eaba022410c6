import * as bytes from "./json-bytes.js";

const { COLON, LETTER_D } = bytes;

export const DATA_URL = /^data:[^,]*;base64,/;
const SCHEME = "data:";
export const BASE64_MARK = ";base64,";

/** Tells whether a string that comes in parts is a data URL. */
export class DataUrlCheck {
  isDataUrl = false;
  /** The string's two ends so far, for as long as it may turn out to be one. */
  private undecided?: string;

  startString(): void {
    this.isDataUrl = false;
    this.undecided = "";
  }

  add(text: Buffer, start: number, end: number): void {
    if (this.undecided === undefined || start === end) return;
    if (this.undecided === "" && (text[start] !== LETTER_D || (start + 4 < end && text[start + 4] !== COLON))) {
      this.undecided = undefined;
      return;
    }
    const head = this.undecided + text.toString("latin1", start, end);
    const scheme = head.slice(0, SCHEME.length);
    this.isDataUrl = DATA_URL.test(head);
    const isOpen = SCHEME.startsWith(scheme) && !head.includes(",");
    this.undecided = isOpen ? scheme + head.slice(SCHEME.length).slice(-BASE64_MARK.length) : undefined;
  }
}
