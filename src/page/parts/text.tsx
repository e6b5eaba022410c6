import type { JSX } from "hono/jsx/jsx-runtime";
import { shortener } from "../shorten.js";

/** Callers' text. Its direction is its own, so that Arabic and the words around it both read in order. */
export function Text({ children: value, short }: { children: string; short?: string }): JSX.Element {
  if (value === "") return <i>empty</i>;
  const shown = short ?? shortener([])(value);
  return <bdi title={shown === value ? undefined : value}>{shown}</bdi>;
}

/** Gives the function that shows one of these values, shortened so that it still differs from the others. */
export function textAmong(values: (string | null | undefined)[], length?: number): (value: string) => JSX.Element {
  const shorten = shortener(values, length);
  return (value) => <Text short={shorten(value)}>{value}</Text>;
}

/** One of decilog's own sentences, in which callers' text stands between double quotes. */
export function Sentence({ children: text }: { children: string }): JSX.Element {
  return (
    <span dir="ltr">
      {text.split(/"([^"]*)"/).map((part, index) => (index % 2 ? ['"', <Text>{part}</Text>, '"'] : part))}
    </span>
  );
}

export function modelName(model: string | null): string {
  return model ?? "unnamed model";
}

/** A question that was asked with no name goes by the start of its id. */
export function questionTitle(question: string): string {
  return isQuestionId(question) ? question.slice(0, 10) : question;
}

export function QuestionLink({ question, href }: { question: string; href: string }): JSX.Element {
  return (
    <a href={href}>
      <Text>{questionTitle(question)}</Text>
    </a>
  );
}

export function isQuestionId(text: string): boolean {
  return /^[pq]_[0-9a-f]{32}$/.test(text);
}
