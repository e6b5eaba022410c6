import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { Hono } from "hono";
import { etag } from "hono/etag";
import { getMimeType } from "hono/utils/mime";

const STYLES = ["uPlot.min", "theme", "layout", "controls", "tables", "charts", "review", "phone"];
export const STYLE_SHEETS = STYLES.map((name) => `${name}.css`);
const SCRIPTS = ["uPlot.iife.min", "main", "chart", "guides", "tooltip", "format", "live-list", "slider", "keys"];

/** A closed list, so that no request chooses a path. */
export function assetRoutes(): Hono {
  const app = new Hono();
  for (const name of [...STYLE_SHEETS, ...SCRIPTS.map((script) => `${script}.js`), "icon.svg"])
    app.get(`/${name}`, etag(), async (context) =>
      context.body(await readFile(locate(name), "utf8"), 200, {
        "Content-Type": getMimeType(name) as string,
        "Cache-Control": "no-cache",
      }),
    );
  return app;
}

function locate(name: string): string | URL {
  return name.startsWith("uPlot")
    ? createRequire(import.meta.url).resolve(`uplot/dist/${name}`)
    : new URL(`browser/${name}`, import.meta.url);
}
