/**
 * The two buffers through which every value passes: JSON is read from `input`, and its canonical form is written to
 * `output`. A piece is done with before the next begins, so one pair serves all calls, and compiles to fixed addresses.
 */

import { PIECE_BYTES } from "../../formats/body/json-bytes.js";

/** The most that may wait for the next piece: a key, a number or a run of combining marks that a piece ended in. */
export const CARRY_BYTES = 256 * 1024;

/** A byte becomes six at most. Pages that are never touched take no memory. */
export const ROOM_BYTES = (PIECE_BYTES + CARRY_BYTES) * 6 + 64;

export const input = Buffer.allocUnsafeSlow(ROOM_BYTES);
/** An object's members are sorted by moving them from one half to the other. */
export const output = Buffer.allocUnsafeSlow(2 * ROOM_BYTES);
export const inputWords = new DataView(input.buffer);
export const outputWords = new DataView(output.buffer);

/** The next byte to read, the next to write, and the end of the input. `input[end]` is 0, which stops every loop. */
export const cursor = { read: 0, write: 0, end: 0 };

/** How the copying of a token, or of a whole value, ended. */
export const COPIED = 0;
export const CUT = 1;
export const MALFORMED = 2;
export type Outcome = typeof COPIED | typeof CUT | typeof MALFORMED;

export function load(carry: Buffer | undefined, piece: Buffer, start: number): void {
  if (carry) input.set(carry);
  cursor.read = cursor.write = 0;
  cursor.end = (carry?.length ?? 0) + piece.copy(input, carry?.length ?? 0, start);
  input[cursor.end] = 0;
}
