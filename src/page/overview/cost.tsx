import type { JSX } from "hono/jsx/jsx-runtime";
import { readStatistic } from "../../analysis/browsing/select.js";
import type { StatisticRow } from "../../analysis/statistics.js";
import { count, counted, usd } from "../browser/format.js";
import { textIn } from "../parameters.js";
import { type Column, numberColumn, Table, textColumn } from "../parts/table.js";
import { modelName, textAmong } from "../parts/text.js";
import { Card, Gap, Switch } from "../parts/widgets.js";
import { grouped, sum } from "../sums.js";
import type { PageRequest } from "../view.js";

const MAX_MODELS = 50;
const MAX_TAG_NAMES = 12;
const MAX_TAG_VALUES = 20;

type Totals = StatisticRow<"request_totals">;
type Money = Pick<Totals, "calls" | "unpriced_calls" | "unread_calls" | "cost_usd">;

/** The cost is null where no call has a price. */
export function addedUp(rows: Money[]): Money {
  return {
    calls: sum(rows, ({ calls }) => calls),
    unpriced_calls: sum(rows, ({ unpriced_calls }) => unpriced_calls),
    unread_calls: sum(rows, ({ unread_calls }) => unread_calls),
    cost_usd: rows.some(({ cost_usd }) => cost_usd !== null) ? sum(rows, ({ cost_usd }) => cost_usd) : null,
  };
}

const MONEY_COLUMNS: Column<Money>[] = [
  numberColumn("Cost", ({ cost_usd }) => usd(cost_usd), "strong"),
  numberColumn("Calls", ({ calls }) => count(calls)),
  numberColumn("Unpriced", ({ unpriced_calls }) => <Gap amount={unpriced_calls} />),
  numberColumn("Unread", ({ unread_calls }) => <Gap amount={unread_calls} />),
];

export function CostByModel({ totals }: { totals: Totals[] }): JSX.Element {
  const models = grouped(totals, ({ model_served }) => model_served)
    .map((rows) => ({ name: modelName(rows[0].model_served), ...addedUp(rows) }))
    .sort((a, b) => (b.cost_usd ?? -1) - (a.cost_usd ?? -1) || b.calls - a.calls);
  const others = models.splice(MAX_MODELS);
  const rows = others.length > 0 ? [...models, { name: "(others)", ...addedUp(others) }] : models;
  return (
    <Card
      title="Cost by model"
      note={`${counted(models.length + others.length, "model")}, dearest first`}
      class="short"
    >
      <Table
        label="Cost by model"
        rows={rows}
        columns={[textColumn("Served model", rows, ({ name }) => name), ...MONEY_COLUMNS]}
      />
    </Card>
  );
}

export async function costByTag({ database, projects, query, period, links }: PageRequest): Promise<JSX.Element> {
  const { since } = period;
  const names = (await readStatistic(database, "tag_names", { since, projects })).map(({ name }) => name);
  const tag = textIn(query, "by") ?? names[0];
  if (tag === undefined)
    return (
      <Card title="Cost by tag">
        <p class="muted">
          No call in this period has a tag. To see what each team or customer costs, send a header such as{" "}
          <code>X-Trimset-Tags: team=search</code>.
        </p>
      </Card>
    );
  const rows = await readStatistic(database, "tag_totals", { tag, since, projects, max_rows: MAX_TAG_VALUES });
  const offered = [...new Set([...names.slice(0, MAX_TAG_NAMES), tag])];
  const show = textAmong(offered, 24);
  const choices = offered.map((by) => ({ label: show(by), href: `${links.here({ by })}#by-tag`, chosen: by === tag }));
  const values = textColumn(show(tag), rows, ({ value, part }) => value ?? `(${part})`, {
    href: ({ value }) => (value === null ? undefined : links.to("/decisions", { tag: `${tag}=${value}` })),
  });
  return (
    <Card title="Cost by tag" id="by-tag" class="short" aside={<Switch label="Tag" choices={choices} />}>
      <Table label="Cost by tag" rows={rows} columns={[values, ...MONEY_COLUMNS]} />
    </Card>
  );
}
