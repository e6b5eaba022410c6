import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { extname } from "node:path";
import { Hono, type MiddlewareHandler } from "hono";
import { etag } from "hono/etag";
import { getMimeType } from "hono/utils/mime";

export const STYLE_SHEETS = ["uPlot.min", "theme", "layout", "controls", "tables", "charts", "review", "phone"].map(
  (name) => `${name}.css`,
);
const SCRIPTS = ["uPlot.iife.min", "main", "chart", "guides", "tooltip", "format", "live-list", "slider", "keys"];

/** A closed list, so that no request chooses a path. */
export function assetRoutes(): Hono {
  const app = new Hono();
  for (const name of [...STYLE_SHEETS, ...SCRIPTS.map((script) => `${script}.js`), "icon.svg"])
    app.get(`/${name}`, etag(), fileHandler(name));
  return app;
}

function fileHandler(name: string): MiddlewareHandler {
  return async (context) =>
    context.body(await readFile(locate(name), "utf8"), 200, {
      "Content-Type": getMimeType(extname(name)) as string,
      "Cache-Control": "no-cache",
    });
}

function locate(name: string): string | URL {
  return name.startsWith("uPlot")
    ? createRequire(import.meta.url).resolve(`uplot/dist/${name}`)
    : new URL(`browser/${name}`, import.meta.url);
}
