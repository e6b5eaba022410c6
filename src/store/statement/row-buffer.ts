import { randomUUID } from "node:crypto";
import { appendFileSync, closeSync, openSync, readSync, unlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { messageOf, UserError } from "../../errors.js";

const PAGE_ROWS = 2000;

/** Holds any number of rows in the memory of one page. Full pages wait in a temporary file that has no name. */
export class RowBuffer {
  #page: unknown[][] = [];
  #file?: number;
  readonly #pageBytes: number[] = [];

  add(row: unknown[]): void {
    if (this.#page.length === PAGE_ROWS) this.#setPageAside();
    this.#page.push(row);
  }

  /** Gives at least one page, and can be read once. */
  *pages(): Generator<unknown[][]> {
    let position = 0;
    for (const length of this.#pageBytes) {
      const bytes = Buffer.allocUnsafe(length);
      position += readSync(this.#file as number, bytes, { position });
      yield deserialize(bytes);
    }
    this.close();
    yield this.#page;
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file);
  }

  #setPageAside(): void {
    const bytes = serialize(this.#page);
    try {
      this.#file ??= openNameless();
      appendFileSync(this.#file, bytes);
    } catch (error) {
      throw new UserError(`cannot hold the result in ${tmpdir()} (TMPDIR): ${messageOf(error)}`);
    }
    this.#pageBytes.push(bytes.length);
    this.#page = [];
  }
}

function openNameless(): number {
  const path = join(tmpdir(), `decilog-${randomUUID()}`);
  const file = openSync(path, "ax+", 0o600);
  unlinkSync(path);
  return file;
}
