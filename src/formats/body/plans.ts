/**
 * What to do with each member of a body: keep it if it has at most so many bytes, hash it as the state, or go into it
 * by another plan. A dialect that reads a new member of a request, or a large one of a reply, adds it here.
 */
export type Role = number | "state" | Plan;

export interface Plan {
  members: ReadonlyMap<string, Role>;
  /** The most that is kept of any other member. */
  otherBytes: number;
}

const WHOLE = Number.POSITIVE_INFINITY;

function plan(members: Record<string, Role>, otherBytes: number): Plan {
  return { members: new Map(Object.entries(members)), otherBytes };
}

const ASKING = {
  model: WHOLE,
  questions: WHOLE,
  decisions: WHOLE,
  state: "state",
  input: "state",
  context: "state",
  stateParts: "state",
  // Room for an empty one, however it is spaced.
  images: 64,
  assets: 64,
} as const;
/** Of any other member it matters only whether it is null. So a user's id leaves the outline as it was. */
const SETTING_BYTES = "null".length;

/** For an `input` that holds the whole request, as Cloudflare's does. */
export const WRAPPED_REQUEST = plan(ASKING, SETTING_BYTES);
export const REQUEST = plan({ ...ASKING, request: WRAPPED_REQUEST }, SETTING_BYTES);

/** Only Gemini's candidates show that a call was grounded. This is room for its longest text, but not for an image. */
const CANDIDATES_BYTES = 512 * 1024;

function reply(otherBytes: number): Plan {
  const answering = {
    answers: WHOLE,
    results: WHOLE,
    usage: WHOLE,
    candidates: Math.max(CANDIDATES_BYTES, otherBytes),
  };
  const inner = plan(answering, otherBytes);
  return plan({ ...answering, response: inner, result: plan({ ...answering, result: inner }, otherBytes) }, otherBytes);
}

export const REPLY = reply(64 * 1024);
/** A posted response may be the bare answers, so that any of its members can be one. */
export const POSTED_REPLY = reply(1024 * 1024);
export const EXCHANGE = plan({ request: REQUEST, response: POSTED_REPLY }, WHOLE);
