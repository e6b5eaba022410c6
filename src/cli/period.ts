import { messageOf, UserError } from "../errors.js";
import { type DateOptions, dateReader } from "./dates.js";

export interface PeriodFlags extends DateOptions {
  from?: string;
  to?: string;
}

/** `--from` and `--to` in RFC 3339. */
export function periodIn(flags: PeriodFlags): { from?: string; to?: string } {
  const [from, to] = [timeOf("--from", flags.from, flags), timeOf("--to", flags.to, flags)];
  if (from && to && Date.parse(from) >= Date.parse(to)) throw new UserError("--from must be before --to");
  return { from, to };
}

export function timeOf(flag: string, text: string | undefined, options: DateOptions): string | undefined {
  try {
    return text === undefined ? undefined : dateReader(options)(text);
  } catch (error) {
    throw new UserError(`${flag}: ${messageOf(error)}`);
  }
}
