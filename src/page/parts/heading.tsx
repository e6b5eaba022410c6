import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { minute } from "../browser/format.js";
import { PERIOD_NAMES } from "../period.js";
import type { PageRequest } from "../view.js";
import { Switch, Time } from "./widgets.js";

interface Props {
  request: PageRequest;
  title: Child;
  /** Links to stand beside the title. */
  children?: Child;
}

/** Of a view that covers a period. */
export function Heading({ request: { links, period }, title, children }: Props): JSX.Element {
  const choices = PERIOD_NAMES.map((name) => ({
    label: name,
    href: links.here({ period: name, before: null }),
    chosen: name === period.name,
  }));
  return (
    <div class="row">
      <h1>{title}</h1>
      {children}
      <span class="note wide-only">
        Since <Time at={period.since} format={minute} />
      </span>
      <Switch label="Period" choices={choices} />
    </div>
  );
}
