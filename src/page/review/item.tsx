import type { JSX } from "hono/jsx/jsx-runtime";
import type { Wording } from "../../analysis/browsing/definitions.js";
import type { Item as ReviewItem } from "../../analysis/samples/items.js";
import { count } from "../browser/format.js";
import { Text, textAmong } from "../parts/text.js";
import { ItemLink, Time } from "../parts/widgets.js";
import { Instructions } from "../parts/wording.js";

/** Without o, s and u, which open, skip and undo. */
const KEYS = [..."1234567890abcdefghijklmnpqrtvwxyz"];
const NOUL = [
  { name: "Yes", keys: "y 1" },
  { name: "No", keys: "n 2" },
];
const NAME_CHARACTERS = 100;
const DESCRIPTION_CHARACTERS = 300;

interface Props {
  item: ReviewItem;
  wording: Wording;
  /** The address that takes the answer. */
  action: string;
}

/** Nothing here may depend on the model's answer, not even the order of the options. */
export function Item({ item, wording, action }: Props): JSX.Element {
  const { decision_id, question_name, external_ref, link, ts } = item;
  const isListed = wording.option_count <= KEYS.length && !(wording.hidden && wording.type === "choice");
  return (
    <form class="card item" method="post" action={action} autocomplete="off">
      <div class="row">
        <p class="reference">
          {external_ref ? (
            <bdi>{external_ref}</bdi>
          ) : (
            <span class="muted">The app sent no reference for this item.</span>
          )}
          <br />
          <span class="note">
            {question_name && [<Text>{question_name}</Text>, " · "]}
            <Time at={ts} />
          </span>
        </p>
        {link && (
          <ItemLink href={link} class="button main" aria-keyshortcuts="o">
            Open the item <kbd>o</kbd>
          </ItemLink>
        )}
      </div>
      <Instructions wording={wording} />
      <div class="answers">
        {isListed ? <Buttons wording={wording} /> : <TypedAnswer wording={wording} />}
        <button type="submit" class="skip" name="skip" value="1" aria-keyshortcuts="s ?" formnovalidate>
          <kbd>s</kbd> Can't tell
        </button>
      </div>
      <input type="hidden" name="decision" value={decision_id} />
    </form>
  );
}

function Buttons({ wording: { type, options } }: { wording: Wording }): JSX.Element {
  const showName = textAmong(
    options.map(({ name }) => name),
    NAME_CHARACTERS,
  );
  const showDescription = textAmong(
    options.map(({ description }) => description),
    DESCRIPTION_CHARACTERS,
  );
  return (
    <>
      {options.map(({ index, name, description }) => {
        const shown = (type === "noul" && NOUL[index]) || { name, keys: KEYS[index] as string };
        return (
          <button type="submit" name="label" value={String(index)} aria-keyshortcuts={shown.keys}>
            <kbd>{shown.keys[0]}</kbd>
            <span>
              {showName(shown.name)}
              {description && <span class="note">{showDescription(description)}</span>}
            </span>
          </button>
        );
      })}
    </>
  );
}

function TypedAnswer({ wording: { options, option_count, hidden } }: { wording: Wording }): JSX.Element {
  return (
    <div class="typed">
      <label>
        The right answer, one of {count(option_count)}
        <input name="typed" list="options" dir="auto" autocapitalize="none" required autofocus />
      </label>
      <datalist id="options">
        {!hidden &&
          options.map(({ answer, name }) => <option value={answer} label={name === answer ? undefined : name} />)}
      </datalist>
      <button type="submit">Save</button>
    </div>
  );
}
