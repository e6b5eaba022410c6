import { messageOf, UserError } from "../../errors.js";
import { type Line, MAX_ROW_LENGTH, type Row, type RowReader } from "./lines.js";

/** What may stand before the first object: an array's bracket, alone or as in the API's body. */
export const JSON_LIST = /^\s*(\{\s*"outcomes"\s*:\s*)?\[(?=\s*([{\]]|$))/;

/** A string, or what has arrived of one; a bracket, comma or line break; or a bare value. */
const TOKEN = /"[^"\\\n]*(?:\\.[^"\\\n]*)*(?:"|\\?$)?|[{}[\],\n]|[^\s"{}[\],]+/g;

export class JsonLinesReader implements RowReader {
  read({ number, text }: Line): Row | undefined {
    return text.trim() === "" ? undefined : rowOf(number, text.trim());
  }

  end(): void {}
}

/** The items of a JSON array, or a run of objects, however they are spread over lines. Only one is held at a time. */
export async function* jsonItems(chunks: AsyncIterable<string>): AsyncGenerator<Row[]> {
  let text = "";
  let line = 1;
  let closers: string | undefined;
  for await (const chunk of chunks) {
    text += chunk;
    if (closers === undefined) {
      const [opening = "", wrapper] = JSON_LIST.exec(text) ?? [];
      closers = wrapper ? "]}" : opening && "]";
      text = opening.replace(/[^\n]/g, "") + text.slice(opening.length);
    }
    const rows: Row[] = [];
    let [start, depth, linesInside] = [text.length, 0, 0];
    for (const { 0: token, index } of text.matchAll(TOKEN)) {
      if (depth === 0 && (token === "\n" || token === "," || token === closers[0])) {
        if (token === "\n") line++;
        else if (token !== ",") closers = closers.slice(1);
        continue;
      }
      if (depth === 0) start = index;
      if (token === "\n") linesInside++;
      else if (token === "{" || token === "[") depth++;
      else if (depth > 0 && (token === "}" || token === "]")) depth--;
      if (depth > 0) continue;
      rows.push(rowOf(line, text.slice(start, index + token.length)));
      line += linesInside;
      [start, linesInside] = [text.length, 0];
    }
    text = text.slice(start);
    yield rows;
    if (text.length > MAX_ROW_LENGTH) break;
  }
  if (text) throw new UserError(`line ${line}: this object is never closed, so the rest was not read`);
  if (closers) throw new UserError(`line ${line}: the array is never closed, so the file may be cut short`);
}

function rowOf(line: number, json: string): Row {
  if (!json.startsWith("{")) return { line, problem: "expected a JSON object" };
  try {
    return { line, fields: JSON.parse(json) };
  } catch (error) {
    return { line, problem: `not valid JSON (${messageOf(error)})` };
  }
}
