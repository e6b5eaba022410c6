import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import type { Succession } from "../analysis/browsing/models.js";
import type { ErrorBurst } from "../analysis/browsing/traffic.js";
import type { StatisticRow } from "../analysis/statistics.js";
import type { GateAlarm } from "../analysis/thresholds/alarm.js";
import { count, counted, minute, share } from "./browser/format.js";
import { modelName, QuestionLink, Sentence, Text, textAmong } from "./parts/text.js";
import { Time } from "./parts/widgets.js";
import { type PageRequest, spansProjects } from "./view.js";

const SHOWN_OF_A_KIND = 3;
const MAX_OF_A_KIND = 100;
const HOUR_MS = 3_600_000;

interface Signal {
  text: Child;
  aside: Child;
}

interface SignalKind {
  name: string;
  tone: "warn" | "bad";
  signals: Signal[];
}

/** What needs a look. Nothing at all, if nothing does. */
export function Signals({ kinds }: { kinds: SignalKind[] }): JSX.Element | null {
  const items = (from: number, to: number): JSX.Element[] =>
    kinds.flatMap(({ name, tone, signals }) =>
      signals.slice(from, to).map(({ text, aside }) => (
        <li>
          <span class={`badge ${tone}`}>{name}</span>
          <p>{text}</p>
          <span class="note">{aside}</span>
        </li>
      )),
    );
  const [first, more] = [items(0, SHOWN_OF_A_KIND), items(SHOWN_OF_A_KIND, MAX_OF_A_KIND)];
  if (first.length === 0) return null;
  return (
    <section class="card signals" aria-label="Signals">
      <ul>{first}</ul>
      {more.length > 0 && (
        <details>
          <summary>{count(more.length)} more</summary>
          <ul>{more}</ul>
        </details>
      )}
    </section>
  );
}

/** One signal for each row, with its project where there are several. */
function signalsOf<Row extends { project: string }>(
  request: PageRequest,
  rows: Row[],
  signalOf: (row: Row) => Signal,
): Signal[] {
  const named = spansProjects(request, rows);
  return rows.map((row) => {
    const { text, aside } = signalOf(row);
    return { text, aside: [named && `${row.project} · `, aside] };
  });
}

export function modelSignals(request: PageRequest, successions: Succession[]): SignalKind {
  const signals = signalsOf(request, successions, ({ upstream, model_requested, models }) => {
    const [serving, previous] = models;
    const show = textAmong(models.map(({ model }) => model));
    const subject = [
      `On ${upstream}, `,
      <b>{model_requested ? <Text>{model_requested}</Text> : "the default model"}</b>,
    ];
    const present = <b>{show(serving.model)}</b>;
    const [came, went] = [Date.parse(serving.first_seen), Date.parse(previous.last_seen)];
    if (came < Date.parse(previous.first_seen)) {
      const stint = [
        show(previous.model),
        " answered from ",
        time(previous.first_seen),
        " to ",
        time(previous.last_seen),
      ];
      return {
        text: [subject, " is answered by ", present, " again. ", stint, "."],
        aside: ["since ", time(previous.last_seen)],
      };
    }
    // Both may be in service, as in a gradual rollout.
    const overlap = went > came + HOUR_MS && [", which last answered on ", time(previous.last_seen)];
    return {
      text: [subject, " was answered by ", present, " in place of ", show(previous.model), overlap, "."],
      aside: ["since ", time(serving.first_seen)],
    };
  });
  return { name: "Model change", tone: "warn", signals };
}

export function driftSignals(request: PageRequest, drift: StatisticRow<"drift">[]): SignalKind {
  const shifted = drift.filter(({ shifted }) => shifted).sort((a, b) => b.recent_decisions - a.recent_decisions);
  const signals = signalsOf(request, shifted, ({ project, question_name, question_id, model_served, what }) => {
    const question = question_name ?? question_id;
    const href = request.links.question(
      { project, question },
      { wording: question_id, model: modelName(model_served) },
    );
    return {
      text: (
        <>
          <QuestionLink question={question} href={href} />
          {": "}
          <Sentence>{what ?? ""}</Sentence>
        </>
      ),
      aside: [<Text>{modelName(model_served)}</Text>, " · last 24 hours"],
    };
  });
  return { name: "Drift", tone: "warn", signals };
}

export function alarmSignals(request: PageRequest, alarms: GateAlarm[]): SignalKind {
  const breached = alarms.filter(({ breached }) => breached);
  const signals = signalsOf(request, breached, ({ project, question, model, errors, labelled, since }) => ({
    text: (
      <>
        The automatic answers to{" "}
        <QuestionLink question={question} href={request.links.question({ project, question }, { model })} /> are wrong
        more often than the gate's limit allows: {count(errors)} of {counted(labelled, "random label")}.
      </>
    ),
    aside: [<Text>{model}</Text>, since && [" · since ", time(since)]],
  }));
  return { name: "Gate alarm", tone: "bad", signals };
}

export function burstSignals(request: PageRequest, bursts: ErrorBurst[]): SignalKind {
  const signals = signalsOf(request, bursts, ({ project, upstream, failed, share: part, first_hour, last_hour }) => {
    const end = new Date(Date.parse(last_hour) + HOUR_MS);
    return {
      text: (
        <>
          <a href={request.links.to("/failures", { project, upstream })}>{upstream}</a> failed{" "}
          <b>{counted(failed, "call")}</b>, {share(part)} of its calls in{" "}
          {first_hour === last_hour ? "that hour" : "those hours"}.
        </>
      ),
      aside: [time(first_hour), " to ", end.getTime() > Date.now() ? "now" : time(end)],
    };
  });
  return { name: "Error burst", tone: "bad", signals };
}

function time(at: Date | string): JSX.Element {
  return <Time at={at} format={minute} />;
}
