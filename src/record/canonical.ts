import { type Json, type JsonObject, jsonEqual } from "../formats/json.js";
import { storable } from "./text.js";

const MAX_DEPTH = 256;
/** Text is handed on in pieces of about this length, so that a large state is never copied whole. */
const PIECE_CHARACTERS = 16 * 1024;
/** Printable ASCII but for the quote and the backslash: nothing to normalise or escape. */
const NOT_PLAIN = /[^ !#-[\]-~]/;

type Rewrite = (text: string) => string;

/** An object's keys, and each in canonical order with the text that goes before its value. */
interface Layout {
  keys: string[];
  rewrite: Rewrite | undefined;
  members: [key: string, prefix: string][];
}

const MAX_LAYOUTS = 128;
const MAX_LAYOUT_CHARACTERS = 4096;
/** By their first key. An app's states, like the records of a list, keep their keys and change their values. */
const recentLayouts = new Map<string | undefined, Layout>();

/**
 * RFC 8785, after every string and key is rewritten, made storable and put in NFC.
 * Throws a RangeError for a value that is nested too deep.
 */
export function canonicalJson(value: Json, rewrite?: Rewrite): string {
  const pieces: string[] = [];
  writeCanonicalJson(value, (piece) => pieces.push(piece), rewrite);
  return pieces.join("");
}

export function writeCanonicalJson(value: Json, onPiece: (piece: string) => void, rewrite?: Rewrite): void {
  const writer = new CanonicalWriter(onPiece, rewrite);
  writer.write(value, 0);
  writer.flush();
}

class CanonicalWriter {
  private text = "";

  constructor(
    private readonly onPiece: (piece: string) => void,
    private readonly rewrite: Rewrite | undefined,
  ) {}

  write(value: Json, depth: number): void {
    if (typeof value === "string") this.writeString(value);
    else if (typeof value === "number") this.text += Number.isFinite(value) ? value : "null";
    else if (value === null || typeof value === "boolean") this.text += value;
    else if (depth >= MAX_DEPTH) throw new RangeError(`JSON nested more than ${MAX_DEPTH} deep`);
    else if (Array.isArray(value)) this.writeArray(value, depth);
    else this.writeObject(value, depth);
    if (this.text.length >= PIECE_CHARACTERS) this.flush();
  }

  flush(): void {
    this.onPiece(this.text);
    this.text = "";
  }

  private writeArray(items: Json[], depth: number): void {
    let separator = "[";
    for (const item of items) {
      this.text += separator;
      this.write(item, depth + 1);
      separator = ",";
    }
    this.text += items.length > 0 ? "]" : "[]";
  }

  private writeObject(object: JsonObject, depth: number): void {
    const { members } = this.layoutOf(Object.keys(object));
    for (const [key, prefix] of members) {
      this.text += prefix;
      this.write(object[key] as Json, depth + 1);
    }
    this.text += members.length > 0 ? "}" : "{}";
  }

  private layoutOf(keys: string[]): Layout {
    const last = recentLayouts.get(keys[0]);
    if (last && last.rewrite === this.rewrite && jsonEqual(last.keys, keys)) return last;
    const named = keys.map((key) => ({ key, name: this.normalised(key) }));
    named.sort((a, b) => (a.name < b.name ? -1 : Number(a.name > b.name)));
    const members: Layout["members"] = [];
    named.forEach(({ key, name }, index) => {
      // Of keys that normalising made equal, the last stands.
      if (name !== named[index + 1]?.name) members.push([key, `${members.length > 0 ? "," : "{"}"${escaped(name)}":`]);
    });
    const layout = { keys, rewrite: this.rewrite, members };
    if (recentLayouts.size >= MAX_LAYOUTS) recentLayouts.clear();
    const characters = keys.reduce((total, key) => total + key.length + 1, 0);
    if (characters <= MAX_LAYOUT_CHARACTERS) recentLayouts.set(keys[0], layout);
    return layout;
  }

  private writeString(value: string): void {
    if (!this.rewrite && value.length <= PIECE_CHARACTERS && !NOT_PLAIN.test(value)) {
      this.text += `"${value}"`;
      return;
    }
    const text = this.normalised(value);
    this.text += '"';
    let start = 0;
    while (text.length - start > PIECE_CHARACTERS) {
      // A piece must not end inside a surrogate pair.
      const end =
        start + PIECE_CHARACTERS - Number((text.codePointAt(start + PIECE_CHARACTERS - 1) as number) > 0xffff);
      this.text += escaped(text.slice(start, end));
      this.flush();
      start = end;
    }
    this.text += `${escaped(text.slice(start))}"`;
  }

  private normalised(value: string): string {
    const text = this.rewrite ? this.rewrite(value) : value;
    return NOT_PLAIN.test(text) ? storable(text).normalize("NFC") : text;
  }
}

function escaped(text: string): string {
  return NOT_PLAIN.test(text) ? JSON.stringify(text).slice(1, -1) : text;
}
