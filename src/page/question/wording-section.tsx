import type { JSX } from "hono/jsx/jsx-runtime";
import type { Wording } from "../../analysis/browsing/definitions.js";
import type { Version } from "../../analysis/browsing/questions.js";
import { count, counted, day, figure, share, usd } from "../browser/format.js";
import type { Links } from "../links.js";
import { numberColumn, Table, textColumn } from "../parts/table.js";
import { modelName, Sentence } from "../parts/text.js";
import { Estimate, Gap, Time } from "../parts/widgets.js";
import { Instructions, Options } from "../parts/wording.js";
import type { Quality } from "./section.js";

interface Props {
  links: Links;
  version: Version;
  /** Its place among the question's wordings, where there are several. */
  number: number | undefined;
  wording: Wording | undefined;
  /** Its figures in the period, for each served model. */
  models: Quality[];
  chosen: Quality | undefined;
}

export function WordingSection({ links, version, number, wording, models, chosen }: Props): JSX.Element {
  const { type, project, question_id, first_seen, last_seen, changes } = version;
  const pooled = pooledIn(version);
  return (
    <section class="card" aria-label={number ? `Wording ${number}` : "Wording"}>
      <div class="columns two wording-parts">
        <div class="stack top">
          {number && <h2>Wording {number}</h2>}
          {pooled && <p class="note">{pooled}</p>}
          {wording && <Instructions wording={wording} />}
          {changes && (
            <p class="note">
              <span class="badge">What changed</span> <Sentence>{changes}</Sentence>
            </p>
          )}
          <p class="note">
            {type} · project {project} · asked from <Time at={first_seen} format={day} /> to{" "}
            <Time at={last_seen} format={day} />
            {!pooled && [<br />, <code class="pasted">{question_id}</code>]}
          </p>
        </div>
        {wording && (type !== "noul" || wording.options.some(({ description }) => description)) && (
          <Options wording={wording} />
        )}
      </div>
      {models.length > 0 ? (
        <Table
          label={number ? `Served models, wording ${number}` : "Served models"}
          class="opens"
          rows={models}
          rowAttributes={(row) => ({ class: row === chosen && models.length > 1 ? "chosen" : undefined })}
          columns={[
            textColumn("Served model", models, (row) => modelName(row.model_served), {
              class: "strong",
              href: (row) =>
                links.here({ wording: number && question_id, model: modelName(row.model_served), threshold: null }),
            }),
            ...FIGURES,
          ]}
        />
      ) : (
        <p class="note">Not asked in this period. It has {counted(version.decisions, "decision")} in all.</p>
      )}
    </section>
  );
}

function pooledIn({ members, dynamic, wordings }: Version): string | undefined {
  const parts = [
    members > 1 && `a family of ${count(members)} names`,
    dynamic && `a dynamic question with ${counted(wordings, "wording")}`,
  ];
  const what = parts.filter(Boolean).join(", and ");
  return what ? `These figures pool ${what}. For example:` : undefined;
}

const FIGURES = [
  numberColumn<Quality>("Decisions", (row) => count(row.decisions)),
  numberColumn<Quality>("Refusals", (row) => count(row.refusals)),
  numberColumn<Quality>("Cost", (row) => usd(row.cost_usd)),
  numberColumn<Quality>("Unpriced", (row) => <Gap amount={row.unpriced_decisions} />),
  numberColumn<Quality>("Labelled", (row) => count(row.labelled)),
  numberColumn<Quality>("Coverage", (row) => share(row.label_coverage)),
  numberColumn<Quality>("Random labels", (row) => count(row.random_labels)),
  numberColumn<Quality>("Accuracy", (row) => (
    <Estimate value={row.accuracy} low={row.accuracy_low} high={row.accuracy_high} />
  )),
  numberColumn<Quality>("Brier", (row) => figure(row.brier)),
  numberColumn<Quality>("Log loss", (row) => figure(row.log_loss)),
  numberColumn<Quality>("Calibration error", (row) => figure(row.ece)),
];
