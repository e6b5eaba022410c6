import { once } from "node:events";

/** Writes to standard output, no faster than its reader takes it. */
export async function write(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, "drain");
}
