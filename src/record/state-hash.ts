import { createHmac } from "node:crypto";
import type { Json } from "../formats/json.js";
import { writeCanonicalJson } from "./canonical.js";

/** Each project hashes under a key of its own, so equal states cannot be linked across projects. */
export function stateKeyFor(secret: string, project: string): Uint8Array {
  return createHmac("sha256", secret).update(project).digest();
}

/** Undefined for a state that is nested too deep. */
export function hashState(key: Uint8Array, state: Json): string | undefined {
  try {
    const hmac = createHmac("sha256", key);
    writeCanonicalJson(state, (piece) => hmac.update(piece));
    return hmac.digest("hex");
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}
