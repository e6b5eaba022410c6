import type { JSX } from "hono/jsx/jsx-runtime";
import { KEPT_PARAMETERS, type Links } from "../links.js";
import { type Query, valuesIn } from "../parameters.js";
import type { PageRequest } from "../view.js";

export interface Field {
  name: string;
  label: string;
  placeholder?: string;
  narrow?: boolean;
  /** Values to offer; any other can be typed. */
  suggestions?: string[];
  /** The field is given once for each value that it has, and once more. */
  repeats?: boolean;
}

/** Offered where there is a choice of projects. */
export function projectField({ allowedProjects, config, query }: PageRequest): Field | false {
  const hasChoice = !allowedProjects && (config.projects.size > 1 || Boolean(query.get("project")));
  return hasChoice && { name: "project", label: "Project", narrow: true, suggestions: [...config.projects.keys()] };
}

interface Props {
  path: string;
  query: Query;
  /** `false` stands for a field that is not needed now. */
  fields: (Field | false)[];
  invalid?: string;
}

/** Every filter in force has its field, so that none is hidden and sending the form drops none. */
export function FilterForm({ path, query, fields, invalid }: Props): JSX.Element {
  const shown = fields.filter((field) => field !== false);
  const valuesOf = ({ name, repeats }: Field): string[] => {
    const values = valuesIn(query, name).slice(0, 30);
    return repeats || values.length === 0 ? [...values, ""] : values;
  };
  return (
    <form class="card filters" action={path} aria-label="Filters" autocomplete="off">
      {shown.map((field) =>
        valuesOf(field).map((value) => (
          <label class={field.narrow ? "narrow" : undefined}>
            {field.label}
            <input
              name={field.name}
              value={value}
              dir="auto"
              placeholder={field.placeholder}
              list={field.suggestions && `${field.name}-suggestions`}
              aria-invalid={field.name === invalid ? "true" : undefined}
              autocapitalize="none"
            />
          </label>
        )),
      )}
      {shown.map(
        ({ name, suggestions }) =>
          suggestions && (
            <datalist id={`${name}-suggestions`}>
              {suggestions.map((value) => (
                <option value={value} />
              ))}
            </datalist>
          ),
      )}
      <HiddenFields query={query} names={KEPT_PARAMETERS.filter((kept) => !shown.some(({ name }) => name === kept))} />
      <button type="submit">Filter</button>
    </form>
  );
}

export function HiddenFields({ query, names }: { query: Query; names: string[] }): JSX.Element {
  return (
    <>{names.map((name) => query.get(name) && <input type="hidden" name={name} value={query.get(name) ?? ""} />)}</>
  );
}

export function isFiltered(query: Query): boolean {
  return [...query].some(([name, value]) => value && name !== "before" && !KEPT_PARAMETERS.includes(name));
}

/** `older` is the id after which the next page starts, if there is one. */
export function Pager({ links, query, older }: { links: Links; query: Query; older?: string }): JSX.Element {
  return (
    <nav class="row" aria-label="Pages">
      <span class="note">Newest first</span>
      {isFiltered(query) && <a href={links.to(links.path)}>Clear filters</a>}
      {query.get("before") && <a href={links.here({ before: null })}>Newest</a>}
      {older && <a href={links.here({ before: older })}>Older</a>}
    </nav>
  );
}
