import { compareText } from "../text.js";

/** Canonical text, but for the order of the members of its long objects. A string holds a byte in each character. */
export type Part = string | Buffer | LongObject;

export interface Member {
  key: string;
  parts: Part[];
}

/** An open object with less is likely just a record that a piece ended in, and is not worth a bet. */
const BET_BYTES = 128 * 1024;

/** Text was passed on before its object's end, and then a key came that sorts before it. */
export class OutOfOrder extends Error {}

/** Takes the text out of `parts`, in canonical order. An object that is still open stays, with what it has left. */
export function* drain(parts: Part[]): Generator<string | Buffer> {
  for (const part of parts.splice(0)) {
    if (part instanceof LongObject) {
      yield* part.drain();
      if (!part.isClosed) parts.push(part);
    } else {
      yield part;
    }
  }
}

export function bytesIn(parts: Part[]): number {
  let bytes = 0;
  for (const part of parts) {
    if (part instanceof LongObject) for (const member of part.members) bytes += bytesIn(member.parts);
    else bytes += part.length;
  }
  return bytes;
}

/** Copies the text out of the pages that it is in. */
export function detach(parts: Part[]): void {
  parts.forEach((part, index) => {
    if (part instanceof LongObject) for (const member of part.members) detach(member.parts);
    else parts[index] = part.toString("latin1");
  });
}

/** An object that spans pieces, and so cannot be sorted in the workspace. */
export class LongObject {
  isClosed = false;
  /** The member whose text is arriving. */
  latest: Member = { key: "", parts: [] };
  private waiting: Member[] = [];
  private lastDrained?: Member;

  get members(): Member[] {
    return this.lastDrained ? [this.lastDrained, ...this.waiting] : this.waiting;
  }

  openMember(key: string): void {
    this.latest = { key, parts: [] };
    this.waiting.push(this.latest);
  }

  /** While the object is open this goes up to the latest member, betting that no later key will sort before it. */
  *drain(): Generator<string | Buffer> {
    const lastKey = this.lastDrained?.key;
    if (this.lastDrained) yield* drain(this.lastDrained.parts);
    else if (!this.isClosed && bytesIn([this]) < BET_BYTES) return;
    const members = this.waiting.sort((a, b) => compareText(a.key, b.key));
    this.waiting = [];
    for (let index = 0; index < members.length; index++) {
      const member = members[index] as Member;
      if (member.key === members[index + 1]?.key) continue;
      if (!this.isClosed && member.key > this.latest.key) {
        this.waiting.push(member);
        continue;
      }
      if (lastKey !== undefined && member.key <= lastKey) throw new OutOfOrder();
      const lead = this.lastDrained ? "," : "{";
      this.lastDrained = member;
      // A member starts with its key. Most are no more than that one string, and need no generator of their own.
      yield typeof member.parts[0] === "string" ? lead + member.parts.shift() : lead;
      if (member.parts.length > 0) yield* drain(member.parts);
    }
    if (this.isClosed) yield this.lastDrained ? "}" : "{}";
  }
}
