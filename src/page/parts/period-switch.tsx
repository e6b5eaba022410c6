import type { JSX } from "hono/jsx/jsx-runtime";
import { minute } from "../browser/format.js";
import { link, type Query } from "../parameters.js";
import { PERIOD_NAMES, type Period } from "../period.js";
import { Switch, Time } from "./widgets.js";

export function PeriodSwitch({ path, query, period }: { path: string; query: Query; period: Period }): JSX.Element {
  const choices = PERIOD_NAMES.map((name) => ({
    label: name,
    href: link(path, { ...query, period: name }),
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
