import type { JSX } from "hono/jsx/jsx-runtime";
import { minute } from "../browser/format.js";
import type { Links } from "../links.js";
import { PERIOD_NAMES, type Period } from "../period.js";
import { Switch, Time } from "./widgets.js";

export function PeriodSwitch({ links, period }: { links: Links; period: Period }): JSX.Element {
  const choices = PERIOD_NAMES.map((name) => ({
    label: name,
    href: links.here({ period: name, before: null }),
    chosen: name === period.name,
  }));
  return (
    <>
      <span class="note wide-only">
        Since <Time at={period.since} format={minute} />
      </span>
      <Switch label="Period" choices={choices} />
    </>
  );
}
