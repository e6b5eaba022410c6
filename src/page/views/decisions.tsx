import type { JSX } from "hono/jsx/jsx-runtime";
import { suggestedNames } from "../../analysis/browsing/questions.js";
import { readStatistic } from "../../analysis/browsing/select.js";
import type { StatisticRow } from "../../analysis/statistics.js";
import { figure, NOTHING } from "../browser/format.js";
import { type DecisionFilter, filterIn } from "../filters.js";
import { BadParameter, link, type Query } from "../parameters.js";
import { questionLink, Tags } from "../parts/links.js";
import { type Column, Table } from "../parts/table.js";
import { Meter, Switch, Time } from "../parts/widgets.js";
import { titleOf } from "../question-text.js";
import type { PageRequest, View } from "../view.js";

const PAGE_SIZE = 50;
const UNSURE = 0.7;
const PATH = "/decisions";

const FIELDS = [
  { name: "question", label: "Question", placeholder: "name or id" },
  { name: "model", label: "Served model" },
  { name: "tag", label: "Tag", placeholder: "name=value" },
  { name: "ref", label: "Reference" },
  { name: "min", label: "Probability from", placeholder: "0", narrow: true },
  { name: "max", label: "Probability to", placeholder: "1", narrow: true },
];

export async function decisionsView(request: PageRequest): Promise<View> {
  const { query, database, projects } = request;
  let filter: DecisionFilter | undefined;
  let problem: BadParameter | undefined;
  try {
    filter = filterIn(query);
  } catch (error) {
    // The form stays, so that the value can be put right.
    if (!(error instanceof BadParameter)) throw error;
    problem = error;
  }
  const [names, list] = await Promise.all([
    suggestedNames(database, projects),
    filter && decisionList(request, filter),
  ]);
  const withRange = (max?: string): string => link(PATH, { ...query, before: undefined, min: undefined, max });
  return {
    title: "Decisions",
    status: problem?.status,
    content: (
      <>
        <div class="row">
          <h1>Decisions</h1>
          {filter && !filter.before_id && (
            <>
              <span id="live-status" role="status" />
              <button type="button" id="pause" hidden>
                Pause
              </button>
            </>
          )}
          <Switch
            label="Probability"
            choices={[
              { label: "All", href: withRange(), chosen: !query.min && !query.max },
              {
                label: "Unsure",
                href: withRange(String(UNSURE)),
                chosen: !query.min && filter?.max_probability === UNSURE,
              },
            ]}
          />
        </div>
        <Filters query={query} names={names} invalid={problem?.parameter} />
        {list ?? (
          <p class="card problem" role="alert">
            {problem?.message}
          </p>
        )}
      </>
    ),
  };
}

function Filters({
  query,
  names,
  invalid,
}: {
  query: Query;
  names: Record<string, string[]>;
  invalid?: string;
}): JSX.Element {
  return (
    <form class="card filters" action={PATH} aria-label="Filters" autocomplete="off">
      {FIELDS.map(({ name, label, placeholder, narrow }) => (
        <label class={narrow ? "narrow" : undefined}>
          {label}
          <input
            name={name}
            value={query[name]}
            placeholder={placeholder}
            list={name in names ? `${name}-names` : undefined}
            aria-invalid={name === invalid ? "true" : undefined}
            autocapitalize="none"
          />
        </label>
      ))}
      {Object.entries(names).map(([name, known]) => (
        <datalist id={`${name}-names`}>
          {known.map((value) => (
            <option value={value} />
          ))}
        </datalist>
      ))}
      {query.project && <input type="hidden" name="project" value={query.project} />}
      <button type="submit">Filter</button>
    </form>
  );
}

async function decisionList({ database, projects, query }: PageRequest, filter: DecisionFilter): Promise<JSX.Element> {
  const found = await readStatistic(database, "latest_decisions", { ...filter, projects, max_rows: PAGE_SIZE + 1 });
  const decisions = found.slice(0, PAGE_SIZE);
  const older = found.length > PAGE_SIZE && decisions.at(-1)?.decision_id;
  const filtered = Object.keys(query).some((name) => name !== "before" && query[name]);
  return (
    <section id="live" class="stack" aria-label="Decisions">
      <div class="card">
        {decisions.length > 0 ? (
          <Table
            label="Decisions, newest first"
            columns={COLUMNS}
            rows={decisions}
            idOf={({ decision_id }) => `d${decision_id}`}
          />
        ) : (
          <p class="empty">{filtered ? "No decisions match these filters." : "No decisions yet."}</p>
        )}
      </div>
      <nav class="row" aria-label="Pages">
        <span class="note">Newest first</span>
        {filtered && <a href={PATH}>Clear filters</a>}
        {filter.before_id && <a href={link(PATH, { ...query, before: undefined })}>Newest</a>}
        {older && <a href={link(PATH, { ...query, before: older })}>Older</a>}
      </nav>
    </section>
  );
}

const COLUMNS: Column<StatisticRow<"latest_decisions">>[] = [
  {
    title: "Time",
    class: "when",
    cell: ({ decision_id, ts }) => (
      <a href={`${PATH}/${decision_id}`}>
        <Time at={new Date(ts)} />
      </a>
    ),
  },
  {
    title: "Question",
    class: "clip",
    cell: (row) => (
      <a class="quiet" href={questionLink(row)}>
        {titleOf(row)}
      </a>
    ),
  },
  {
    title: "Answer",
    class: "clip",
    cell: ({ answer, probability }) => (probability === null ? <span class="muted">refused</span> : <b>{answer}</b>),
  },
  {
    title: "Probability",
    cell: (row) =>
      row.probability !== null && (
        <>
          <Meter value={row.probability} class={row.probability <= UNSURE ? "c1 wide-only" : "c0 wide-only"} />
          <span class="number">{figure(row.probability)}</span>
        </>
      ),
  },
  {
    title: "Outcome",
    class: "clip",
    cell: ({ outcome, correct }) =>
      correct === null ? (
        <span class="muted">{outcome ?? NOTHING}</span>
      ) : (
        <span class={correct ? "good" : "bad"}>{correct ? "right" : `wrong: ${outcome}`}</span>
      ),
  },
  { title: "Served model", class: "clip muted", cell: ({ model_served }) => model_served ?? NOTHING },
  { title: "Reference", class: "clip muted", cell: ({ external_ref }) => external_ref ?? NOTHING },
  { title: "Tags", class: "clip wide-only", cell: ({ tags }) => <Tags tags={tags} /> },
];
