import type { JSX } from "hono/jsx/jsx-runtime";
import type { ClassOutcome } from "../../analysis/thresholds/recommend.js";
import { count, share } from "../browser/format.js";
import { numberColumn, Table, textColumn } from "../parts/table.js";
import { Sentence } from "../parts/text.js";

const MAX_CLASSES = 12;

type Row = ClassOutcome & { wrong_high?: number };

interface Props {
  label: string;
  rule: string[];
  /** Commonest first. */
  classes: Row[];
  named(answer: string): string;
}

/** A rule in words, and what it does with each true class. */
export function RuleAndClasses({ label, rule, classes, named }: Props): JSX.Element {
  const rows = classes.slice(0, MAX_CLASSES);
  return (
    <>
      {rule.length > 0 && (
        <ul class="rule" aria-label="The rule">
          {rule.map((line) => (
            <li>
              <Sentence>{line}</Sentence>
            </li>
          ))}
        </ul>
      )}
      {rows.length > 0 && (
        <Table
          label={label}
          rows={rows}
          columns={[
            textColumn("True class", rows, (row) => named(row.class), { class: "strong" }),
            numberColumn<Row>("Handled rightly", (row) => <span class="good">{share(row.right)}</span>, "wraps"),
            numberColumn<Row>("Sent to a person", (row) => share(row.to_person), "wraps"),
            numberColumn<Row>(
              "Handled wrongly",
              (row) => [
                <span class={row.wrong > 0 ? "bad" : undefined}>{share(row.wrong)}</span>,
                row.wrong_high !== undefined && <span class="interval"> (at most {share(row.wrong_high)})</span>,
              ],
              "wraps",
            ),
            numberColumn<Row>("Share of decisions", (row) => share(row.share), "muted wraps"),
            numberColumn<Row>("Random labels", (row) => count(row.labelled), "muted wraps"),
          ]}
        />
      )}
      {classes.length > rows.length && <p class="note">The commonest {rows.length} classes.</p>}
    </>
  );
}
