import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { extname } from "node:path";
import { Hono } from "hono";
import { etag } from "hono/etag";
import { getMimeType } from "hono/utils/mime";

const UPLOT_FILES = ["uPlot.iife.min.js", "uPlot.min.css"];
export const STYLE_SHEETS = ["uPlot.min.css", "theme.css", "layout.css", "controls.css", "data.css", "phone.css"];
const SCRIPTS = ["main.js", "chart.js", "tooltip.js", "format.js", "live-list.js"];

/** A closed list, so that no request chooses a path. */
export function assetRoutes(): Hono {
  const app = new Hono();
  for (const name of new Set([...UPLOT_FILES, ...STYLE_SHEETS, ...SCRIPTS, "icon.svg"])) {
    app.get(`/${name}`, etag(), async (context) =>
      context.body(await readFile(locate(name), "utf8"), 200, {
        "Content-Type": getMimeType(extname(name)) as string,
        "Cache-Control": "no-cache",
      }),
    );
  }
  return app;
}

function locate(name: string): string | URL {
  return UPLOT_FILES.includes(name)
    ? createRequire(import.meta.url).resolve(`uplot/dist/${name}`)
    : new URL(`browser/${name}`, import.meta.url);
}
