import { createRequire } from "node:module";

type Catalogue = typeof import("@pydantic/genai-prices");

let loaded: Catalogue | undefined;

/**
 * The library of list prices and usage spellings, as it was installed: nothing asks it to update itself. It is a
 * megabyte of data, so the first call that needs it loads it, and a process that sees only decisions never does.
 */
export function catalogue(): Catalogue {
  loaded ??= createRequire(import.meta.url)("@pydantic/genai-prices") as Catalogue;
  return loaded;
}
