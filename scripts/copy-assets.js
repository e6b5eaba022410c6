// Puts beside the compiled code what the compiler leaves out: the SQL files, the page's static files and an empty database.
import { cpSync, statSync } from "node:fs";
import { packedEmptyDatabase } from "./empty-database.js";

cpSync("src", "dist", { recursive: true, filter: (path) => path.endsWith(".sql") || statSync(path).isDirectory() });
cpSync("src/page/static", "dist/page/browser", { recursive: true });
cpSync(await packedEmptyDatabase(), "dist/store/embedded/empty-database.json");
