import { messageOf, UserError } from "../../errors.js";
import type { Line, Row, RowReader } from "./lines.js";

export class JsonLinesReader implements RowReader {
  #started = false;

  read({ number: line, text }: Line): Row | undefined {
    const json = text.trim();
    if (json === "") return undefined;
    if (!this.#started && (json.startsWith("[") || json === "{")) {
      throw new UserError(`line ${line}: JSON Lines has one whole object a line; convert an array with jq -c '.[]'`);
    }
    this.#started = true;
    if (!json.startsWith("{")) return { line, problem: "expected a JSON object" };
    try {
      return { line, fields: JSON.parse(json) };
    } catch (error) {
      return { line, problem: `not valid JSON (${messageOf(error)})` };
    }
  }

  end(): void {}
}
