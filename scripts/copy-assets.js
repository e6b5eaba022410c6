// Puts beside the compiled code what the compiler leaves out: the SQL files and the page's static files.
import { cpSync, statSync } from "node:fs";

cpSync("src", "dist", { recursive: true, filter: (path) => path.endsWith(".sql") || statSync(path).isDirectory() });
cpSync("src/page/static", "dist/page/browser", { recursive: true });
