import type { JSX } from "hono/jsx/jsx-runtime";
import { readStatistic } from "../../analysis/browsing/select.js";
import { failuresWithoutRows } from "../../analysis/browsing/traffic.js";
import type { StatisticArguments, StatisticRow } from "../../analysis/statistics.js";
import { count, counted, ms } from "../browser/format.js";
import { idIn, oneOfIn, orProblem, type Query, tagsIn, textIn, wholeNumberIn } from "../parameters.js";
import { FilterForm, isFiltered, Pager, projectField } from "../parts/filter-form.js";
import { Heading } from "../parts/heading.js";
import { detailColumn, numberColumn, Table, textColumn } from "../parts/table.js";
import { tagAmong, tagsColumn } from "../parts/tags.js";
import { Card, Meter, Problem, Time } from "../parts/widgets.js";
import { sum } from "../sums.js";
import { itemLink, type PageRequest, spansProjects, type View } from "../view.js";
import { causeOf, FailureSummary } from "./summary.js";

const PAGE_SIZE = 50;
const REASONS = ["status", "timeout", "connect", "reset", "in_body"];

type Failure = StatisticRow<"latest_failures">;
type Filter = StatisticArguments<"latest_failures">;

export async function failuresView(request: PageRequest): Promise<View> {
  const { query, config, links } = request;
  const [filter, problem] = orProblem(() => filterIn(query));
  return {
    title: "Failures",
    status: problem?.status,
    content: (
      <>
        <Heading request={request} title="Failures" />
        <FilterForm
          path={links.path}
          query={query}
          invalid={problem?.parameter}
          fields={[
            projectField(request),
            { name: "upstream", label: "Upstream", suggestions: [...config.upstreams.keys()] },
            { name: "reason", label: "Reason", narrow: true, suggestions: REASONS },
            { name: "code", label: "Code", placeholder: "429", narrow: true },
            { name: "tag", label: "Tag", placeholder: "name=value", repeats: true },
            { name: "ref", label: "Reference" },
          ]}
        />
        {filter ? await failures(request, filter) : <Problem>{problem.message}</Problem>}
      </>
    ),
  };
}

function filterIn(query: Query): Filter {
  return {
    of_upstream: textIn(query, "upstream"),
    of_reason: oneOfIn(query, "reason", REASONS),
    of_code: wholeNumberIn(query, "code"),
    with_tags: tagsIn(query),
    reference: textIn(query, "ref"),
    before_id: idIn(query, "before", "request"),
  };
}

async function failures(request: PageRequest, { before_id, ...filter }: Filter): Promise<JSX.Element> {
  const { database, projects, query, period, links } = request;
  const scope = { ...filter, since: period.since, projects };
  const [byStep, byTag, found, withoutRows] = await Promise.all([
    readStatistic(database, "failure_totals", { ...scope, step: period.step }),
    readStatistic(database, "failure_tags", scope),
    readStatistic(database, "latest_failures", { ...scope, before_id, max_rows: PAGE_SIZE + 1 }),
    failuresWithoutRows(database, projects, period.since),
  ]);
  const calls = found.slice(0, PAGE_SIZE);
  const failed = sum(byStep, (row) => row.calls);
  const tags = byTag.map(({ name, value, calls }) => ({ tag: `${name}=${value}`, calls }));
  const showTag = tagAmong(tags.map(({ tag }) => tag));
  return (
    <>
      {byStep.length === 0 ? (
        <p class="card empty">
          {isFiltered(query)
            ? "No failed call in this period matches these filters."
            : "No failed calls to list in this period."}
        </p>
      ) : (
        <>
          <FailureSummary request={request} byStep={byStep} narrow={(to) => links.here({ ...to, before: null })}>
            {tags.length > 0 && (
              <Card title="Failures by tag" class="short">
                <Table
                  label="Failures by tag"
                  class="opens"
                  rows={tags}
                  columns={[
                    { title: "Tag", class: "text", cell: ({ tag }) => <a href={links.withTag(tag)}>{showTag(tag)}</a> },
                    numberColumn<(typeof tags)[number]>("Calls", ({ calls }) => [
                      count(calls),
                      <Meter value={calls / failed} class="after" />,
                    ]),
                  ]}
                />
              </Card>
            )}
          </FailureSummary>
          <Card title="Failed calls" note={counted(failed, "call")} class="tall">
            <FailedCalls request={request} rows={calls} />
          </Card>
        </>
      )}
      <Pager links={links} query={query} older={found.length > PAGE_SIZE ? calls.at(-1)?.request_id : undefined} />
      {withoutRows > 0 && (
        <p class="note">
          The overview also counts {counted(withoutRows, "failure")} from before decilog 0.2.0, which kept no row for
          them.
        </p>
      )}
    </>
  );
}

function FailedCalls({ request, rows }: { request: PageRequest; rows: Failure[] }): JSX.Element {
  return (
    <Table
      label="Failed calls, newest first"
      rows={rows}
      columns={[
        { title: "Time", class: "when", cell: ({ ts }) => <Time at={ts} /> },
        spansProjects(request, rows) && textColumn("Project", rows, ({ project }) => project),
        textColumn("Upstream", rows, ({ upstream }) => upstream),
        { title: "Error", cell: (row) => <span class="bad">{causeOf(row)}</span> },
        textColumn("Reference", rows, ({ external_ref }) => external_ref, { href: (row) => itemLink(request, row) }),
        tagsColumn(rows, request.links),
        detailColumn("Model requested", rows, ({ model_requested }) => model_requested),
        detailColumn("Key", rows, ({ key_name }) => key_name),
        numberColumn<Failure>("Latency", ({ latency_ms }) => ms(latency_ms), "muted"),
        detailColumn("Retry after", rows, ({ retry_after_s: wait }) => (wait === null ? null : ms(wait * 1000))),
        { title: "Request id", class: "muted ids", cell: ({ request_id }) => <code class="pasted">{request_id}</code> },
        detailColumn("Upstream's id", rows, ({ upstream_request_id }) => upstream_request_id),
      ]}
    />
  );
}
