import type { JSX } from "hono/jsx/jsx-runtime";
import type { DecisionDetail } from "../../analysis/browsing/decision.js";
import type { Wording } from "../../analysis/browsing/definitions.js";
import { counted, probability } from "../browser/format.js";
import { Table, textColumn } from "../parts/table.js";
import { textAmong } from "../parts/text.js";
import { Meter } from "../parts/widgets.js";

const MAX_OPTIONS = 25;
const DESCRIPTION_CHARACTERS = 160;

interface Share {
  index: number;
  share: number;
}

function sharesOf({ type, probabilities }: DecisionDetail): number[] {
  return type === "noul" ? (probabilities ?? []).flatMap((p) => [p, 1 - p]) : (probabilities ?? []);
}

/** The answer, the next likeliest, and the true label however unlikely. */
export function likeliestFirst(decision: DecisionDetail): Share[] {
  const isAnswer = ({ index }: Share): number => Number(index === decision.answer_index);
  return sharesOf(decision)
    .map((share, index) => ({ index, share }))
    .sort((a, b) => isAnswer(b) - isAnswer(a) || b.share - a.share)
    .filter(({ index }, place) => place < MAX_OPTIONS || index === decision.outcome_index);
}

interface Props {
  decision: DecisionDetail;
  shown: Share[];
  wording: Wording | undefined;
}

export function Distribution({ decision, shown, wording }: Props): JSX.Element {
  const rows = shown.map((row) => ({ ...row, option: wording?.options.find(({ index }) => index === row.index) }));
  const showDescription = textAmong(
    rows.map(({ option }) => option?.description),
    DESCRIPTION_CHARACTERS,
  );
  const unlisted = sharesOf(decision).length - rows.length;
  return (
    <>
      <Table
        label="Distribution"
        class="roomy"
        rows={rows}
        columns={[
          textColumn("Answer", rows, ({ option, index }) => option?.name ?? String(index), { class: "strong" }),
          {
            title: "Probability",
            cell: ({ index, share }) => (
              <>
                <Meter value={share} class={index === decision.answer_index ? "long" : "long rest"} />
                <span class="number">{probability(share)}</span>
                {index === decision.outcome_index && <span class="badge good after">True label</span>}
              </>
            ),
          },
          decision.type === "score" && { title: "Level", class: "number muted", cell: ({ index }) => String(index) },
          {
            title: rows.some(({ option }) => option?.description) && "Description",
            class: "fill muted wide-only",
            cell: ({ option }) => option?.description && showDescription(option.description),
          },
        ]}
      />
      {unlisted > 0 && (
        <p class="note">
          Not shown: {counted(unlisted, "less likely option")}. <code>decilog export</code> has them all.
        </p>
      )}
    </>
  );
}
