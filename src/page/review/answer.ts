import type { MiddlewareHandler } from "hono";
import { readDecision, typedOption } from "../../analysis/browsing/decision.js";
import { labelReview, skipReview, undoReview } from "../../analysis/samples/review.js";
import { isFromAnotherSite } from "../../api/auth.js";
import { ApiError } from "../../api/errors.js";
import { BadParameter, idIn, type Query, textIn, wholeNumberIn } from "../parameters.js";
import type { PageRequest } from "../view.js";

export const fromThisSiteOnly: MiddlewareHandler = (context, next) => {
  if (isFromAnotherSite(context.req))
    throw new ApiError(403, "foreign_host", "a label must come from decilog's own page");
  return next();
};

/** Takes a label, a "can't tell" or an undo, and gives the address of the next item. */
export async function takeAnswer(request: PageRequest, reviewer: string, form: Query): Promise<string> {
  const { database, projects, links } = request;
  const decision_id = idIn(form, "decision", "decision");
  if (!decision_id) throw new BadParameter("decision", "expected a decision id");
  const item = { decision_id, projects };
  const next = (changes: { last?: string; unknown?: string }): string =>
    links.here({ last: null, unknown: null, ...changes });
  if (form.has("undo")) {
    await undoReview(database, item, reviewer);
    return next({});
  }
  if (form.has("skip")) return (await skipReview(database, item)) ? next({ last: decision_id }) : notDrawn();

  const typed = textIn(form, "typed");
  const label_index = typed
    ? await typedOption(database, (await readDecision(database, projects, decision_id)) ?? notDrawn(), typed)
    : wholeNumberIn(form, "label");
  if (label_index === undefined) throw new BadParameter("label", "expected an answer");
  if (label_index === null) return next({ unknown: typed });
  return (await labelReview(database, { ...item, label_index })) ? next({ last: decision_id }) : notDrawn();
}

function notDrawn(): never {
  throw new ApiError(404, "not_found", "this decision was not drawn for review");
}
