import { UserError } from "../../errors.js";

export const MAX_ROW_LENGTH = 1024 * 1024;

/** A CR at the very end of a chunk may be half of a CRLF. */
const LINE_END = /\r\n|\n|\r(?!$)/;

export interface Line {
  number: number;
  text: string;
}

/** What a reader makes of one row of a file: its fields, or what is wrong with it. */
export type Row = { line: number } & ({ fields: Record<string, unknown> } | { problem: string });

/** Takes a file's lines one at a time. Either method may throw a UserError, when nothing more can be read. */
export interface RowReader {
  read(line: Line): Row | undefined;
  end(): void;
}

/** The lines of a text, under any mix of line ends. `readline` would also split at U+2028, which JSON may hold. */
export async function* linesOf(chunks: AsyncIterable<string>): AsyncGenerator<Line[]> {
  let rest = "";
  let count = 0;
  const numbered = (text: string): Line => ({ number: ++count, text: text.replace(/^\uFEFF/, "") });
  for await (const chunk of chunks) {
    const texts = (rest + chunk).split(LINE_END);
    rest = texts.pop() ?? "";
    yield texts.map(numbered);
    if (rest.length > MAX_ROW_LENGTH)
      throw new UserError(`line ${count + 1} is over ${MAX_ROW_LENGTH} characters long`);
  }
  yield [numbered(rest.replace(/\r$/, ""))];
}
