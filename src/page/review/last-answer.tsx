import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { type DecisionDetail, readDecision } from "../../analysis/browsing/decision.js";
import { answerName, readWording } from "../../analysis/browsing/definitions.js";
import { probability } from "../browser/format.js";
import { idIn } from "../parameters.js";
import { Text } from "../parts/text.js";
import type { PageRequest } from "../view.js";

/** What the reviewer has just said, and the way to take it back. */
export async function lastAnswer(request: PageRequest, action: string): Promise<JSX.Element | undefined> {
  const id = idIn(request.query, "last", "decision");
  const decision = id && (await readDecision(request.database, request.projects, id));
  if (!decision) return undefined;
  return (
    <form class="card row" method="post" action={action}>
      <p role="status">
        {decision.external_ref ? <Text>{decision.external_ref}</Text> : "The last item"}:{" "}
        {await saidOf(request, decision)}.
      </p>
      <button type="submit" name="undo" value="1" aria-keyshortcuts="u">
        Undo <kbd>u</kbd>
      </button>
      <input type="hidden" name="decision" value={id} />
    </form>
  );
}

/** The model's answer is shown only once the decision has its label. */
async function saidOf({ database }: PageRequest, decision: DecisionDetail): Promise<Child> {
  const { question_id, type, answer, outcome, answer_index, outcome_index, correct } = decision;
  if (outcome === null || answer === null) return "you could not tell";
  const wording = await readWording(database, { question_id, indexes: [answer_index, outcome_index] });
  const yesOrNo = (text: string): string => (text === "true" ? "Yes" : "No");
  const show = (text: string): JSX.Element => (
    <b>{type === "noul" ? yesOrNo(text) : <Text>{answerName(wording, text)}</Text>}</b>
  );
  return [
    "you said ",
    show(outcome),
    correct ? ", as the model did" : [". The model said ", show(answer)],
    <span class="muted"> ({probability(decision.probability)})</span>,
  ];
}
