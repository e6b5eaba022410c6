import { type Query, valuesIn } from "./parameters.js";

/** An empty value removes its parameter. */
type Changes = Record<string, string | number | string[] | null | undefined>;

export interface Question {
  project: string;
  /** A name, a family or an id. */
  question: string;
}

/** What the reader chose once, and keeps from view to view. */
export const KEPT_PARAMETERS = ["project", "period"];

/** Makes the addresses that one view links to. */
export class Links {
  constructor(
    readonly path: string,
    private readonly query: Query,
  ) {}

  /** Another view, for the same project and period. */
  to(path: string, changes: Changes = {}): string {
    const kept = [...this.query].filter(([name]) => KEPT_PARAMETERS.includes(name));
    return address(path, kept, changes);
  }

  /** This view, with its other parameters as they are. */
  here(changes: Changes = {}): string {
    return address(this.path, [...this.query], changes);
  }

  /** This list from its start, narrowed by one more tag. */
  withTag(tag: string): string {
    return this.here({ before: null, tag: [...new Set([...valuesIn(this.query, "tag"), tag])] });
  }

  question(of: Question, changes: Changes = {}): string {
    return this.about("/questions", of, changes);
  }

  compare(of: Question, changes: Changes = {}): string {
    return this.about("/compare", of, changes);
  }

  review({ project, question }: Question, changes: Changes = {}): string {
    return this.to("/review", { project, question, ...changes });
  }

  decision(id: string): string {
    return this.to(`/decisions/${id}`);
  }

  private about(path: string, { project, question }: Question, changes: Changes): string {
    // A browser takes these two names for steps in the path, however they are encoded.
    if (/^\.\.?$/.test(question)) return this.to(path, { project, question, ...changes });
    return this.to(`${path}/${encodeURIComponent(question)}`, { project, ...changes });
  }
}

function address(path: string, parameters: [string, string][], changes: Changes): string {
  const changed = Object.entries(changes).flatMap(([name, values]) =>
    [values ?? []].flat().map((value): [string, string] => [name, String(value)]),
  );
  const unchanged = parameters.filter(([name]) => !Object.hasOwn(changes, name));
  const query = String(new URLSearchParams([...unchanged, ...changed].filter(([, value]) => value !== "")));
  return query ? `${path}?${query}` : path;
}
