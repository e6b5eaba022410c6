import type { JSX } from "hono/jsx/jsx-runtime";
import { suggestedNames } from "../../analysis/browsing/questions.js";
import { readStatistic } from "../../analysis/browsing/select.js";
import type { StatisticArguments } from "../../analysis/statistics.js";
import { BadParameter, idIn, orProblem, probabilityIn, type Query, tagsIn, textIn } from "../parameters.js";
import { FilterForm, isFiltered, Pager, projectField } from "../parts/filter-form.js";
import { Problem, Switch } from "../parts/widgets.js";
import type { PageRequest, View } from "../view.js";
import { decisionTable, UNSURE } from "./table.js";

const PAGE_SIZE = 50;

type DecisionFilter = StatisticArguments<"latest_decisions">;

export async function decisionsView(request: PageRequest): Promise<View> {
  const { query, database, projects, links } = request;
  const [filter, problem] = orProblem(() => filterIn(query));
  const [names, list] = await Promise.all([
    suggestedNames(database, projects),
    filter && decisionList(request, filter),
  ]);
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
          {filter && <UnsureSwitch request={request} filter={filter} />}
        </div>
        <FilterForm
          path={links.path}
          query={query}
          invalid={problem?.parameter}
          fields={[
            projectField(request),
            { name: "question", label: "Question", placeholder: "name or id", suggestions: names.question },
            { name: "model", label: "Served model", suggestions: names.model },
            { name: "tag", label: "Tag", placeholder: "name=value", repeats: true },
            { name: "ref", label: "Reference" },
            { name: "min", label: "Probability from", placeholder: "0", narrow: true },
            { name: "max", label: "Probability to", placeholder: "1", narrow: true },
          ]}
        />
        {list ?? <Problem>{problem?.message}</Problem>}
      </>
    ),
  };
}

function filterIn(query: Query): DecisionFilter {
  const [min, max] = [probabilityIn(query, "min"), probabilityIn(query, "max")];
  if (min !== undefined && max !== undefined && min > max) throw new BadParameter("min", "must not be above max");
  return {
    question: textIn(query, "question"),
    model: textIn(query, "model"),
    reference: textIn(query, "ref"),
    with_tags: tagsIn(query),
    min_probability: min,
    max_probability: max,
    before_id: idIn(query, "before", "decision"),
  };
}

/** Unsure narrows the range that was typed, and never widens it. */
function UnsureSwitch({ request, filter }: { request: PageRequest; filter: DecisionFilter }): JSX.Element {
  const { min_probability: min, max_probability: max } = filter;
  const unsure = max !== undefined && max <= UNSURE;
  const { links } = request;
  const all = links.here({ before: null, min: null, max: null });
  const choices = [{ label: "All", href: all, chosen: min === undefined && max === undefined }];
  if ((min ?? 0) <= UNSURE)
    choices.push({ label: "Unsure", href: links.here({ before: null, max: unsure ? max : UNSURE }), chosen: unsure });
  return <Switch label="Probability" choices={choices} />;
}

async function decisionList(request: PageRequest, filter: DecisionFilter): Promise<JSX.Element> {
  const { database, projects, query, links } = request;
  const found = await readStatistic(database, "latest_decisions", { ...filter, projects, max_rows: PAGE_SIZE + 1 });
  const decisions = found.slice(0, PAGE_SIZE);
  const none = isFiltered(query)
    ? "No decisions match these filters."
    : filter.before_id
      ? "No older decisions."
      : "No decisions yet.";
  return (
    <section id="live" class="stack" aria-label="Decisions">
      <div class="card tall">
        {decisions.length > 0 ? await decisionTable(request, decisions) : <p class="empty">{none}</p>}
      </div>
      <Pager links={links} query={query} older={found.length > PAGE_SIZE ? decisions.at(-1)?.decision_id : undefined} />
    </section>
  );
}
