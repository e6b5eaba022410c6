import { arrayOf, isAbsent, itemsOf, membersOf, objectOf } from "./raw-json.js";
import { inputOf, openaiQuestion } from "./to-openai.js";
import { stateOf, systemoneQuestion } from "./to-systemone.js";

const IMAGE_FIELDS = ["images", "assets"];
const IMAGE = /<image:[\da-f]{32}>|"data:[^,"]{0,128};base64,/i;

export type ShadowFormat = "systemone" | "openai-decisions";

export interface Translation {
  from: ShadowFormat;
  to: ShadowFormat;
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

type Members = Map<string, string | undefined>;

/** The app's request as the candidate takes it, without the questions that cannot be put to it exactly. */
export function candidateRequest(appBody: string, translation: Translation): CandidateRequest | undefined {
  const { from, to, model, positions, keepsAllFields } = translation;
  const request = membersOf(appBody.trim());
  const subject = from === to ? sameSubject(request, from, keepsAllFields) : translatedSubject(request, to, appBody);
  const listed = questionsOf(request, from);
  const questions = positions.flatMap((position) => {
    const [name, question] = listed[position] ?? [];
    if (name === undefined || question === undefined) return [];
    const json =
      from === to ? question : to === "systemone" ? systemoneQuestion(question) : openaiQuestion(name, question);
    return json ? [{ position, name, json }] : [];
  });
  if (!subject || questions.length === 0) return undefined;

  const written =
    to === "systemone"
      ? objectOf(questions.map(({ name, json }) => [name, json]))
      : arrayOf(questions.map(({ json }) => json));
  subject.set("model", JSON.stringify(model)).set("questions", written);
  return { body: objectOf(subject), asked: questions.map(({ position }) => position) };
}

/** Each under a name of its own, which OpenAI's format does not ask for. */
function questionsOf(request: Map<string, string>, format: ShadowFormat): [name: string, json: string][] {
  if (format === "systemone") return [...membersOf(request.get("questions"))];
  const questions = itemsOf(request.get("questions"));
  const names = questions.map((json, position): string => JSON.parse(json)?.name ?? `question_${position}`);
  const areDistinct = new Set(names).size === names.length;
  return questions.map((json, position) => [areDistinct ? String(names[position]) : `question_${position}`, json]);
}

function sameSubject(request: Map<string, string>, format: ShadowFormat, keepsAllFields: boolean): Members {
  const needed = format === "systemone" ? ["state", ...IMAGE_FIELDS] : ["input"];
  return new Map([...request].filter(([key]) => keepsAllFields || needed.includes(key)));
}

function translatedSubject(request: Map<string, string>, to: ShadowFormat, appBody: string): Members | undefined {
  const isEmpty = (json: string | undefined): boolean => isAbsent(json) || /^(\[\s*\]|\{\s*\})$/.test(json);
  if (IMAGE.test(appBody) || !IMAGE_FIELDS.every((field) => isEmpty(request.get(field)))) return undefined;
  const [key, json] =
    to === "systemone" ? ["state", stateOf(request.get("input"))] : ["input", inputOf(request.get("state"))];
  return json === undefined ? undefined : new Map([[key, json]]);
}
