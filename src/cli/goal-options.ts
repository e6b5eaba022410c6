import { InvalidArgumentError, Option } from "commander";
import { parseCost, parseMaxError } from "../analysis/thresholds/goal.js";
import { messageOf } from "../errors.js";
import { terminalSafe } from "./output/text.js";

export function maxErrorOption(description: string): Option {
  const forms = "0.02, 2%, or for each answer false=0.005,true=0.2";
  return new Option("--max-error <limit>", `${description}: ${forms}`).argParser(once(parseMaxError));
}

export function costOption(): Option {
  const description =
    "name the cheapest thresholds, given the cost of each wrong answer and of a person: false=20,true=1,review=1";
  return new Option("--cost <costs>", description).argParser(once(parseCost)).conflicts("maxError");
}

/** A second use would replace the first in silence. */
function once<T>(parse: (text: string) => T): (text: string, previous?: T) => T {
  return (text, previous) => {
    if (previous !== undefined) throw new InvalidArgumentError("Give it once, with commas between the answers.");
    try {
      return parse(text);
    } catch (error) {
      throw new InvalidArgumentError(terminalSafe(messageOf(error)));
    }
  };
}
