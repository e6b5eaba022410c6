import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const pagesIn = (folder, recursive) =>
  readdirSync(folder, { recursive })
    .filter((name) => name.endsWith(".md"))
    .map((name) => join(folder, name));
const prose = (page) => readFileSync(page, "utf8").replace(/^```.*?^```/gms, "");

function anchorsOf(page) {
  const headings = prose(page).match(/(?<=^#+ ).*/gm) ?? [];
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

test("every link between the pages leads to a file, and to a heading where it names one", () => {
  const broken = [...pagesIn(".", false), ...pagesIn("docs", true), ...pagesIn("adr", false)].flatMap((page) =>
    [...prose(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)]
      .filter(([, path, anchor]) => {
        const target = path ? join(dirname(page), path) : page;
        return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test("the README leads to every page of the manual", () => {
  const readme = readFileSync("README.md", "utf8");
  expect(pagesIn("docs", true).filter((page) => !readme.includes(`(${page}`))).toEqual([]);
});
