import { type Dialect, systemone } from "./dialect.js";
import { stateOf, systemoneQuestion } from "./from-openai.js";
import { gemini } from "./gemini.js";
import { arrayOf, isAbsent, isString, itemsOf, membersOf, objectOf } from "./raw-json.js";
import { inputOf, openaiQuestion } from "./to-openai.js";

const IMAGE = /<image:[\da-f]{32}>|"data:[^,"]{0,128};base64,/i;

const DIALECTS: Record<string, Dialect | undefined> = {
  systemone,
  gemini,
  "openai-decisions": {
    stateFields: ["input"],
    listsQuestions: true,
    toSystemone: { state: stateOf, question: systemoneQuestion },
    fromSystemone: { state: inputOf, question: openaiQuestion },
  },
};

export interface Translation {
  /** The names of two formats. */
  from: string;
  to: string;
  model: string;
  /** The questions wanted, by their position in the app's request. */
  positions: number[];
  /** The app's own upstream gets the request's other fields too. Any other gets only what is asked about what. */
  keepsAllFields: boolean;
}

export interface CandidateRequest {
  body: string;
  /** For each of its questions, the position in the app's request. Options and levels keep their order. */
  asked: number[];
}

type Members = Map<string, string>;

/** The app's request as the candidate takes it, without the questions that cannot be put to it exactly. */
export function candidateRequest(appBody: string, translation: Translation): CandidateRequest | undefined {
  const { model, positions, keepsAllFields } = translation;
  const [from, to] = [DIALECTS[translation.from], DIALECTS[translation.to]];
  if (!from || !to || (from !== to && IMAGE.test(appBody))) return undefined;
  const request = membersOf(appBody.trim());
  const subject =
    from === to
      ? new Map([...request].filter(([key]) => keepsAllFields || from.stateFields.includes(key)))
      : translatedState(request, from, to);
  const listed = questionsOf(request, from);
  const questions = positions.flatMap((position) => {
    const [name = "", question] = listed[position] ?? [];
    const json = question && (from === to ? question : translatedQuestion(question, name, from, to));
    return json ? [{ position, name, json }] : [];
  });
  if (!subject || questions.length === 0) return undefined;

  const written = to.listsQuestions
    ? arrayOf(questions.map(({ json }) => json))
    : objectOf(questions.map(({ name, json }) => [name, json]));
  subject.set("model", JSON.stringify(model)).set("questions", written);
  return { body: objectOf(subject), asked: questions.map(({ position }) => position) };
}

/** Each under a name of its own, which a list of questions need not give. */
function questionsOf(request: Members, { listsQuestions }: Dialect): [name: string, json: string][] {
  if (!listsQuestions) return [...membersOf(request.get("questions"))];
  const questions = itemsOf(request.get("questions"));
  const names = questions.map((json) => membersOf(json).get("name"));
  const areNamed = names.every(isString) && new Set(names).size === names.length;
  return questions.map((json, at) => [areNamed ? JSON.parse(names[at] as string) : `question_${at}`, json]);
}

function translatedState(request: Members, from: Dialect, to: Dialect): Members | undefined {
  const [state, ...images] = from.stateFields.map((field) => request.get(field));
  const hasImages = !images.every((json) => isAbsent(json) || /^(\[\s*\]|\{\s*\})$/.test(json));
  const json = hasImages ? undefined : to.fromSystemone.state(from.toSystemone.state(state));
  return json === undefined ? undefined : new Map([[to.stateFields[0], json]]);
}

function translatedQuestion(json: string, name: string, from: Dialect, to: Dialect): string | undefined {
  const inSystemone = from.toSystemone.question(json);
  return inSystemone && to.fromSystemone.question(inSystemone, name);
}
