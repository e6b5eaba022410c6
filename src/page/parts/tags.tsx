import type { JSX } from "hono/jsx/jsx-runtime";
import { count } from "../browser/format.js";
import type { Links } from "../links.js";
import type { Column } from "./table.js";
import { textAmong } from "./text.js";

const MOST_IN_A_ROW = 6;

type Tagged = { tags: Record<string, string> };

interface Props extends Tagged {
  href(tag: string): string;
  show?(tag: string): JSX.Element;
  most?: number;
}

function pairsOf(tags: Tagged["tags"]): string[] {
  return Object.entries(tags).map(([name, value]) => `${name}=${value}`);
}

/** Gives the function that shows one of these `name=value` pairs. The value has a direction of its own. */
export function tagAmong(pairs: string[]): (tag: string) => JSX.Element {
  const valueIn = (tag: string): string => tag.slice(tag.indexOf("=") + 1);
  const show = textAmong(pairs.map(valueIn));
  return (tag) => <>{[tag.slice(0, tag.indexOf("=") + 1), show(valueIn(tag))]}</>;
}

export function Tags({
  tags,
  href,
  most = Number.POSITIVE_INFINITY,
  show = tagAmong(pairsOf(tags)),
}: Props): JSX.Element {
  const pairs = pairsOf(tags);
  return (
    <span class="tags">
      {pairs.slice(0, most).map((tag) => (
        <a class="badge" href={href(tag)}>
          {show(tag)}
        </a>
      ))}
      {pairs.length > most && <span class="note">and {count(pairs.length - most)} more</span>}
    </span>
  );
}

/** A click on a tag adds it to the list's filters. */
export function tagsColumn<Row extends Tagged>(rows: Row[], links: Links): Column<Row> | false {
  const pairs = rows.flatMap(({ tags }) => pairsOf(tags).slice(0, MOST_IN_A_ROW));
  const show = tagAmong(pairs);
  return (
    pairs.length > 0 && {
      title: "Tags",
      cell: ({ tags }) => <Tags tags={tags} most={MOST_IN_A_ROW} show={show} href={(tag) => links.withTag(tag)} />,
    }
  );
}
