import { raw } from "hono/html";
import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { VERSION } from "../../version.js";
import { STYLE_SHEETS } from "../assets.js";
import type { Links } from "../links.js";
import { Text } from "./text.js";

const SECTIONS = {
  Overview: "/",
  Decisions: "/decisions",
  Failures: "/failures",
  Review: "/review",
  Compare: "/compare",
};

interface Props {
  title: string;
  links: Links;
  /** The one project shown, where that needs saying. */
  project?: string;
  /** The key in use, and the address that asks for another. */
  access?: { keyName: string; changeKey: string };
  synthetic: boolean;
  /** A reader who was refused would be refused the scripts too. */
  scripts: boolean;
  children: Child;
}

export function Layout({ title, links, project, access, synthetic, scripts, children }: Props): JSX.Element {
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
          {scripts && <script defer src="/assets/uPlot.iife.min.js" />}
          {scripts && <script type="module" src="/assets/main.js" />}
        </head>
        <body>
          <a class="unseen" href="#content">
            Skip to the content
          </a>
          <header>
            <div>
              <span class="brand wide-only">
                <img src="/assets/icon.svg" alt="" width="20" height="20" />
                decilog
              </span>
              <nav aria-label="Main">
                {Object.entries(SECTIONS).map(([name, path]) => (
                  <a
                    href={links.to(path)}
                    aria-current={path === links.path || links.path.startsWith(`${path}/`) ? "page" : undefined}
                  >
                    {name}
                  </a>
                ))}
              </nav>
              {project && (
                <span class="badge">
                  Project <Text>{project}</Text>
                  {!access && (
                    <>
                      {" · "}
                      <a href={links.to("/", { project: null })}>All projects</a>
                    </>
                  )}
                </span>
              )}
              {synthetic && <span class="badge warn">Demo: all data is synthetic</span>}
            </div>
          </header>
          <main id="content">{children}</main>
          <footer>
            decilog {VERSION} · Times are UTC
            {access && (
              <>
                {` · Key ${access.keyName} · `}
                <a href={access.changeKey}>Change key</a>
              </>
            )}
          </footer>
        </body>
      </html>
    </>
  );
}
