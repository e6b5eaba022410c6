import type { JSX } from "hono/jsx/jsx-runtime";
import type { Succession } from "../../analysis/browsing/models.js";
import type { ChartSpec } from "../browser/chart-spec.js";
import { minute } from "../browser/format.js";
import { Text, textAmong } from "../parts/text.js";
import { Time } from "../parts/widgets.js";
import type { PageRequest } from "../view.js";
import { type SignalKind, signalsOf } from "./signals.js";

type Served = Succession["models"][number];

/** After a rollback, the model that serves is not the newest. */
function partsOf({ models }: Succession): { serving: Served; newest: Served; previous: Served } {
  const serving = models.find(({ serves_now }) => serves_now) as Served;
  const others = models.filter((model) => model !== serving);
  const [previous] = others.sort((a, b) => Date.parse(b.last_seen) - Date.parse(a.last_seen)) as [Served];
  return { serving, newest: models.at(-1) as Served, previous };
}

export function modelSignals(request: PageRequest, successions: Succession[]): SignalKind {
  const time = (at: string): JSX.Element => <Time at={at} format={minute} />;
  const signals = signalsOf(request, successions, (succession) => {
    const { upstream, model_requested, models } = succession;
    const { serving, newest, previous } = partsOf(succession);
    const show = textAmong(models.map(({ model }) => model));
    const subject = [
      `On ${upstream}, `,
      <b>{model_requested ? <Text>{model_requested}</Text> : "the default model"}</b>,
    ];
    const present = <b>{show(serving.model)}</b>;
    if (serving === newest)
      return {
        text: [subject, " was answered by ", present, " in place of ", show(previous.model), ", and still is."],
        aside: time(newest.first_seen),
      };
    return {
      text: [
        subject,
        " is answered by ",
        present,
        " again. ",
        show(newest.model),
        " answered from ",
        time(newest.first_seen),
        " to ",
        time(newest.last_seen),
        ".",
      ],
      aside: time(newest.last_seen),
    };
  });
  return { name: "Model change", tone: "warn", signals };
}

/** Where on a plot's time axis each model took over. */
export function modelMarks(successions: Succession[], since: Date): ChartSpec["marks"] {
  const marks = successions.flatMap((succession) => {
    const { serving, newest } = partsOf(succession);
    const arrivals = succession.models
      .slice(1)
      .map(({ first_seen, model }) => ({ at: Date.parse(first_seen), label: model }));
    return serving === newest ? arrivals : [...arrivals, { at: Date.parse(newest.last_seen), label: serving.model }];
  });
  return marks.filter(({ at }) => at >= since.getTime()).sort((a, b) => a.at - b.at);
}
