import { sql } from "drizzle-orm";
import type { QuestionType } from "../../formats/types.js";
import type { Database } from "../../store/connection/database.js";
import { select } from "./select.js";

const MAX_INSTRUCTION_CHARACTERS = 8000;
const MAX_OPTION_CHARACTERS = 1000;
const MAX_LEVELS = 100;

interface Option {
  index: number;
  /** As the `answers` view spells it. */
  answer: string;
  /** What a person calls it: for a score, the level's name. */
  name: string;
  description: string | null;
}

/** As much of a definition as a page shows. */
export interface Wording {
  question_id: string;
  type: QuestionType;
  /** Null for a question that was sent with a name alone, and where the project hides wordings. */
  instructions: string | null;
  hidden: boolean;
  option_count: number;
  options: Option[];
}

/** A wording with the options at `indexes` and its `first` few. A score comes with its levels. */
export interface WantedWording {
  question_id: string;
  indexes?: (number | null)[];
  first?: number;
}

/**
 * By question id. A definition may be megabytes, so it is cut in the database. Definitions are shared between projects:
 * take the ids from rows that the reader may see.
 */
export async function readWordings(database: Database, wanted: WantedWording[]): Promise<Map<string, Wording>> {
  if (wanted.length === 0) return new Map();
  const wordings = await select<Wording>(
    database,
    sql`select q.question_id, q.type, definition ? 'hidden' as hidden, listed.*,
        shortened(instructions_of(definition), ${MAX_INSTRUCTION_CHARACTERS}) as instructions
      from (
        select question_id, max(first) as first, array_agg(index) as indexes
        from json_to_recordset(${JSON.stringify(wanted)}::json) as w (question_id text, indexes integer[], first integer)
        left join unnest(indexes) index on true
        group by question_id
      ) w
      join questions q using (question_id)
      cross join lateral (
        select count(*) as option_count, coalesce(json_agg(json_build_object(
            'index', place - 1,
            'answer', shortened(coalesce(option ->> 'value', (place - 1)::text), ${MAX_OPTION_CHARACTERS}),
            'name', shortened(coalesce(name, option ->> 'description', (place - 1)::text), ${MAX_OPTION_CHARACTERS}),
            'description', case when name is not null then shortened(option ->> 'description', ${MAX_OPTION_CHARACTERS}) end
          ) order by place) filter (
            where place <= w.first or place - 1 = any (w.indexes) or q.type = 'score' and place <= ${MAX_LEVELS}
          ), '[]') as options
        from jsonb_array_elements(case q.type
          when 'choice' then definition -> 'options'
          when 'score' then definition -> 'levels'
          else jsonb_build_array(
            jsonb_build_object('value', true, 'description', definition #> '{noul,true}'),
            jsonb_build_object('value', false, 'description', definition #> '{noul,false}'))
        end) with ordinality as options (option, place), coalesce(option ->> 'value', option ->> 'label') name
      ) listed`,
  );
  return new Map(wordings.map((wording) => [wording.question_id, wording]));
}

export async function readWording(database: Database, wanted: WantedWording): Promise<Wording | undefined> {
  return (await readWordings(database, [wanted])).get(wanted.question_id);
}

/** A score's answer is stored as its level's index. Any other answer is its own name. */
export function answerName(wording: Wording | undefined, answer: string): string {
  const levels = wording?.type === "score" ? wording.options : [];
  const name = levels.find((level) => level.answer === answer)?.name;
  if (!name) return answer;
  return levels.some((level) => level.name === name && level.answer !== answer) ? `${name} (level ${answer})` : name;
}
