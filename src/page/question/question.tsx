import { readWordings } from "../../analysis/browsing/definitions.js";
import { familyOf, type Version } from "../../analysis/browsing/questions.js";
import { readStatistic } from "../../analysis/browsing/select.js";
import { readGateAlarms } from "../../analysis/thresholds/alarm.js";
import { counted } from "../browser/format.js";
import { Earlier } from "../overview/no-calls.js";
import { textIn } from "../parameters.js";
import { Heading } from "../parts/heading.js";
import { modelName, questionTitle, Text } from "../parts/text.js";
import { Problem } from "../parts/widgets.js";
import { alarmSignals, driftSignals, Signals } from "../signals.js";
import type { PageRequest, View } from "../view.js";
import { choose } from "./choose.js";
import { findQuestion } from "./find.js";
import { type Quality, sectionFigures } from "./section.js";
import { WordingSection } from "./wording-section.js";

const MAX_WORDINGS = 25;
const MAX_OPTIONS = 100;

export async function questionView(request: PageRequest, inPath: string): Promise<View> {
  const { database, config, query, period, links } = request;
  const found = await findQuestion(request, inPath, {
    title: "Questions",
    lead: "Choose a question to see its figures.",
    href: (question, wording) => links.question(question, { wording, model: query.get("model") }),
  });
  if ("content" in found) return found;
  const { project, question, versions } = found;
  const scope = { question, projects: [project] };
  const [sections, drift, alarms, family] = await Promise.all([
    readStatistic(database, "question_quality", { ...scope, since: period.since }),
    readStatistic(database, "drift", scope),
    readGateAlarms(database, config, [project], question),
    familyOf(database, project, question),
  ]);

  const [latest] =
    sections.length > 1 ? await readStatistic(database, "latest_decisions", { ...scope, max_rows: 1 }) : [];
  const model = textIn(query, "model");
  const { version, chosen } = choose(found, sections, {
    wording: textIn(query, "wording") ?? found.wording,
    model,
    latest,
  });
  const rowsOf = ({ question_id }: Version): Quality[] => sections.filter((row) => row.question_id === question_id);
  const others = versions.filter((other) => other !== version);
  const shown = [version, ...others.slice(0, MAX_WORDINGS)];
  const wordings = await readWordings(
    database,
    shown.map(({ example_id }) => ({ question_id: example_id, first: MAX_OPTIONS })),
  );
  const [present, ...earlier] = shown.map((one) => (
    <WordingSection
      links={links}
      version={one}
      number={versions.length > 1 ? versions.length - versions.indexOf(one) : undefined}
      wording={wordings.get(one.example_id)}
      models={rowsOf(one)}
      chosen={chosen}
    />
  ));
  const listed = { project, question: others.length > 0 ? version.question_id : question, model: chosen?.model_served };
  return {
    title: questionTitle(question),
    content: (
      <>
        <Heading request={request} title={<Text>{questionTitle(question)}</Text>}>
          {family && (
            <a href={links.question({ project, question: family })}>
              All of <Text>{family}</Text>
            </a>
          )}
          {others.length > 0 && <a href="#wordings">{counted(others.length, "other wording")}</a>}
          <a href={links.compare(found)}>Compare models</a>
        </Heading>
        <Signals kinds={[alarmSignals(request, alarms), driftSignals(request, drift)]} />
        {present}
        {model !== undefined && !chosen && (
          <Problem>
            No model named{" "}
            <b>
              <Text>{model}</Text>
            </b>{" "}
            answered this {versions.length > 1 ? "wording" : "question"} in this period.
          </Problem>
        )}
        {rowsOf(version).length === 0 && (
          <div class="card empty">
            <p>No decisions in this period.</p>
            <Earlier request={request} noun="decision" at={new Date(version.last_seen)} />
          </div>
        )}
        {chosen && (
          <div class="row part">
            <h2>
              As <Text>{modelName(chosen.model_served)}</Text> answered it
            </h2>
            <a href={links.to("/decisions", listed)}>See its decisions</a>
          </div>
        )}
        {chosen && (await sectionFigures(request, found, chosen, wordings.get(version.example_id)))}
        {earlier.length > 0 && (
          <h2 class="part" id="wordings">
            Other wordings
          </h2>
        )}
        {earlier}
        {others.length > MAX_WORDINGS && (
          <p class="note">Not shown: {counted(others.length - MAX_WORDINGS, "older wording")}.</p>
        )}
      </>
    ),
  };
}
