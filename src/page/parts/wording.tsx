import type { JSX } from "hono/jsx/jsx-runtime";
import type { Wording } from "../../analysis/browsing/definitions.js";
import { counted } from "../browser/format.js";
import { textAmong } from "./text.js";

const DESCRIPTION_CHARACTERS = 160;

export function Instructions({ wording: { instructions, hidden } }: { wording: Wording }): JSX.Element {
  if (!instructions)
    return (
      <p class="muted">
        {hidden ? "This project does not store the text of its questions." : "Asked by name, with no wording."}
      </p>
    );
  return (
    <p class="wording" dir="auto" tabindex={instructions.length > 400 ? 0 : undefined}>
      {instructions}
    </p>
  );
}

export function Options({ wording: { options, option_count } }: { wording: Wording }): JSX.Element {
  const showName = textAmong(options.map(({ name }) => name));
  const showDescription = textAmong(
    options.map(({ description }) => description),
    DESCRIPTION_CHARACTERS,
  );
  const described = options.some(({ description }) => description);
  return (
    <section class="options" aria-label="Options" tabindex={options.length > 8 ? 0 : undefined}>
      {described ? (
        <dl class="facts">
          {options.map(({ name, description }) => (
            <>
              <dt>{showName(name)}</dt>
              <dd>{description && showDescription(description)}</dd>
            </>
          ))}
        </dl>
      ) : (
        <span class="tags">
          {options.map(({ name }) => (
            <span class="badge">{showName(name)}</span>
          ))}
        </span>
      )}
      {option_count > options.length && <p>and {counted(option_count - options.length, "more option")}</p>}
    </section>
  );
}
