import type { ValueReader } from "../formats/body/json-bytes.js";
import { Skipper } from "../formats/body/skipper.js";
import { Canonicaliser } from "./canonical/canonicaliser.js";
import { OrderedText } from "./canonical/ordered-text.js";
import type { PagePool } from "./canonical/page-pool.js";
import { COPIED, cursor, input, MALFORMED } from "./canonical/workspace.js";
import { StateHmac } from "./state-hmac.js";

const MAX_VALUES = 500_000;

/** Hashes one state from its JSON bytes as they pass. One that can have no hash is only followed to its end. */
export class StateHasher implements ValueReader {
  readonly text: OrderedText;
  /** The bytes that it has taken. */
  length = 0;
  private readonly hmac: StateHmac;
  private readonly canonicaliser: Canonicaliser;
  private skipper?: Skipper;

  constructor(
    key: Uint8Array,
    private readonly pool: PagePool,
  ) {
    this.hmac = new StateHmac(key);
    this.text = new OrderedText(this.hmac, pool);
    this.canonicaliser = new Canonicaliser(this.text);
  }

  take(piece: Buffer, start: number): number {
    const end = this.skipper ? this.skipper.take(piece, start) : this.read(piece, start);
    this.length += (end === -1 ? piece.length : end) - start;
    return end;
  }

  digest(): string | undefined {
    this.text.flush();
    return this.text.isLost ? undefined : this.hmac.digest();
  }

  private read(piece: Buffer, start: number): number {
    const { canonicaliser, text } = this;
    this.pool.makeRoom();
    const outcome = canonicaliser.read(piece, start);
    let end = outcome === COPIED ? cursor.read : -1;
    if (text.isLost || outcome === MALFORMED || canonicaliser.holdsDataUrl || canonicaliser.values > MAX_VALUES) {
      text.lose();
      this.skipper = new Skipper(canonicaliser.depth, canonicaliser.isInString);
      if (end === -1) end = this.skipper.take(input, cursor.read, cursor.end);
    }
    return end === -1 ? -1 : piece.length - (cursor.end - end);
  }
}
