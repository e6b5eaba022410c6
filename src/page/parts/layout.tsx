import { raw } from "hono/html";
import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { VERSION } from "../../version.js";
import { STYLE_SHEETS } from "../assets.js";

const SECTIONS = { Overview: "/", Decisions: "/decisions" };

interface Props {
  title: string;
  path: string;
  /** The one project shown, where that needs saying. */
  project?: string;
  synthetic: boolean;
  children: Child;
}

export function Layout({ title, path, project, synthetic, children }: Props): JSX.Element {
  return (
    <>
      {raw("<!doctype html>")}
      <html lang="en">
        <head>
          <meta charset="utf-8" />
          <meta name="viewport" content="width=device-width, initial-scale=1" />
          <title>{`${title} · decilog`}</title>
          <link rel="icon" href="/assets/icon.svg" />
          {STYLE_SHEETS.map((name) => (
            <link rel="stylesheet" href={`/assets/${name}`} />
          ))}
          <script defer src="/assets/uPlot.iife.min.js" />
          <script type="module" src="/assets/main.js" />
        </head>
        <body>
          <a class="unseen" href="#content">
            Skip to the content
          </a>
          <header>
            <div>
              <span class="brand">
                <img src="/assets/icon.svg" alt="" width="20" height="20" />
                decilog
              </span>
              <nav aria-label="Main">
                {Object.entries(SECTIONS).map(([name, href]) => (
                  <a href={href} aria-current={href === path ? "page" : undefined}>
                    {name}
                  </a>
                ))}
              </nav>
              {project && <span class="badge">Project {project}</span>}
              {synthetic && <span class="badge warn">Demo: all data is synthetic</span>}
            </div>
          </header>
          <main id="content">{children}</main>
          <footer>decilog {VERSION} · Times are UTC</footer>
        </body>
      </html>
    </>
  );
}
