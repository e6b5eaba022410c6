import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import type { Drift, ModelChange } from "../../analysis/browsing/changes.js";
import { figure, minute } from "../browser/format.js";
import { titleOf } from "../question-text.js";
import { questionLink } from "./links.js";
import { Time } from "./widgets.js";

/** The PSI above which the alert rule fires. */
const DRIFTED = 0.2;
const MAX_OF_A_KIND = 4;

export function hasDrifted({ psi }: Drift): boolean {
  return psi > DRIFTED;
}

/** What needs a look. Nothing at all, if nothing does. */
export function Signals({ changes = [], drift }: { changes?: ModelChange[]; drift: Drift[] }): JSX.Element | null {
  const items = [
    ...itemsOf("Model change", "model_changes", changes.map(modelChange)),
    ...itemsOf("Drift", "drift()", drift.filter(hasDrifted).map(drifted)),
  ];
  if (items.length === 0) return null;
  return (
    <ul class="card signals" aria-label="Model changes and drift">
      {items}
    </ul>
  );
}

type Signal = [text: Child, aside?: Child];

function itemsOf(kind: string, relation: string, signals: Signal[]): JSX.Element[] {
  const shown = signals.slice(0, MAX_OF_A_KIND);
  if (signals.length > shown.length)
    shown.push([
      <>
        There are more: <code>decilog sql "select * from {relation}"</code>
      </>,
    ]);
  return shown.map(([text, aside]) => (
    <li>
      <span class="badge warn">{kind}</span>
      <p>{text}</p>
      <span class="note">{aside}</span>
    </li>
  ));
}

function modelChange({ ts, upstream, model_requested, previous_model, model_served }: ModelChange): Signal {
  return [
    <>
      On {upstream}, <b>{model_requested || "the default model"}</b> was answered by <b>{model_served}</b> in place of{" "}
      {previous_model}.
    </>,
    <Time at={ts} format={minute} />,
  ];
}

function drifted(drift: Drift): Signal {
  return [
    <>
      The {drift.psi === drift.answer_psi ? "answers to" : "probabilities for"}{" "}
      <a href={questionLink(drift)}>{titleOf(drift)}</a> in the last 24 hours differ from the 7 days before.
    </>,
    `${drift.model_requested && `${drift.model_requested} · `}PSI ${figure(drift.psi)}`,
  ];
}
