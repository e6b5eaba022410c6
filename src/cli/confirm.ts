import { createInterface } from "node:readline";
import { UserError } from "../errors.js";

/** Returns only if the answer on standard input is yes. */
export async function confirm(question: string): Promise<void> {
  process.stderr.write(`${question} [y/N] `);
  const lines = createInterface({ input: process.stdin });
  const { value: answer = "" } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  if (!process.stdin.isTTY) process.stderr.write("\n");
  if (!/^y(es)?$/i.test(answer.trim())) throw new UserError("nothing was changed; answer y, or pass --yes");
}
