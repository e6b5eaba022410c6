import type { JSX } from "hono/jsx/jsx-runtime";
import type { Progress } from "../../analysis/samples/review.js";
import { count, counted } from "../browser/format.js";
import type { Query } from "../parameters.js";
import { HiddenFields } from "../parts/filter-form.js";
import { Sentence } from "../parts/text.js";
import { Card, Meter } from "../parts/widgets.js";

/** How a limit or a comparison stands. */
export interface Standing {
  summary: string;
  /** 0 once it is settled; null if no number of labels would settle it. */
  more: number | null;
}

interface Props {
  query: Query;
  progress: Progress;
  standing: Standing | undefined;
  /** The address of the figures that these labels feed. */
  result: string;
}

export function ProgressCard({ query, progress: { labelled, skipped }, standing, result }: Props): JSX.Element {
  const more = standing?.more;
  const counts = [
    counted(labelled, "label"),
    skipped > 0 && `${count(skipped)} passed over`,
    more && `about ${count(more)} to go`,
  ];
  return (
    <Card title="Progress" note={counts.filter(Boolean).join(" · ")}>
      {more != null && <Meter value={more === 0 ? 1 : labelled / (labelled + more)} class="whole" />}
      <p>
        {standing && <Sentence>{standing.summary}</Sentence>} <a href={result}>See the figures</a>
      </p>
      {!query.get("against") && (
        <form class="filters" action="/review">
          <HiddenFields query={query} names={["project", "period", "question", "wording", "model"]} />
          <label>
            The error limit to prove, if there is one
            <input name="max_error" value={query.get("max_error") ?? ""} placeholder="2%" />
          </label>
          <button type="submit">Set</button>
        </form>
      )}
    </Card>
  );
}
