import { createHmac, type Hmac, hash } from "node:crypto";

const BLOCK_BYTES = 64;
const DIGEST_BYTES = 32;
const SHORT_BYTES = 4000;

/** The key's two padded blocks of RFC 2104. The outer one has room for the inner digest. */
const padsOfKeys = new WeakMap<Uint8Array, { inner: Buffer; outer: Buffer }>();

/**
 * HMAC-SHA-256, for a key of at most one block. Setting up Node's takes longer than all else about a small state, so a
 * short text that comes in one part gets two plain hashes instead.
 */
export class StateHmac {
  private native?: Hmac;
  /** The inner pad, and the text so far. */
  private short?: Buffer;

  constructor(private readonly key: Uint8Array) {}

  update(text: Buffer): void {
    if (this.native || this.short || text.length > SHORT_BYTES) this.started().update(text);
    else this.short = Buffer.concat([this.pads().inner, text]);
  }

  digest(): string {
    if (!this.short) return this.started().digest("hex");
    const { outer } = this.pads();
    outer.write(hash("sha256", this.short, "binary"), BLOCK_BYTES, "binary");
    return hash("sha256", outer);
  }

  private started(): Hmac {
    this.native ??= createHmac("sha256", this.key);
    if (this.short) this.native.update(this.short.subarray(BLOCK_BYTES));
    this.short = undefined;
    return this.native;
  }

  private pads(): { inner: Buffer; outer: Buffer } {
    let pads = padsOfKeys.get(this.key);
    if (!pads) {
      const padded = (length: number, mask: number): Buffer =>
        Buffer.from(Array.from({ length }, (_, at) => (this.key[at] ?? 0) ^ mask));
      pads = { inner: padded(BLOCK_BYTES, 0x36), outer: padded(BLOCK_BYTES + DIGEST_BYTES, 0x5c) };
      padsOfKeys.set(this.key, pads);
    }
    return pads;
  }
}
