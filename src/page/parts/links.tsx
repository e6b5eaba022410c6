import type { JSX } from "hono/jsx/jsx-runtime";
import { link } from "../parameters.js";

export function questionLink(
  question: { question_id: string; project: string },
  more: Record<string, string | null | undefined> = {},
): string {
  return link(`/questions/${question.question_id}`, { project: question.project, ...more });
}

export function Tags({ tags }: { tags: Record<string, string> }): JSX.Element {
  return (
    <span class="tags">
      {Object.entries(tags).map(([key, value]) => (
        <a class="badge" href={link("/decisions", { tag: `${key}=${value}` })}>
          {key}={value}
        </a>
      ))}
    </span>
  );
}
