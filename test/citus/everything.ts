import { statistic } from "../../src/analysis/statistics.js";
import { DAY, HOUR } from "../sql/calls.js";

const VIEWS = "requests decisions answers failures shadow_answers model_changes served_models questions".split(" ");

/** Every function that a user can call with these arguments alone, so that a new statistic is compared unasked. */
const STATISTICS = `
  select proname as name, to_json(proargnames[1:pronargs]) as parameters from pg_proc
  where pronamespace = 'decilog'::regnamespace and proretset and provolatile = 's' and pronargdefaults > 0
    and proargnames[1:pronargs - pronargdefaults] <@ '{question,max_error,tag,candidate}' order by 1`;

/** Ids of series depend on the order of insertion, and the last digits of a sum on the order of adding. */
function comparable(rows) {
  const tidy = (key, value) =>
    key === "series_id" ? undefined : typeof value === "number" ? Number(value.toPrecision(9)) : value;
  return rows.map((row) => JSON.stringify(row, tidy)).sort();
}

/** The rows of each view and statistic. The period's ends lie inside hours, so that both rows and summaries are read. */
export function readEverything(database, now) {
  const known = {
    question: "fraud",
    max_error: 0.4,
    tag: "customer",
    candidate: "candidate",
    since: new Date(now - 100 * DAY - HOUR / 3),
    until: new Date(now - 1),
    step: "1 day",
    split_by: "tag:customer",
    with_tags: { customer: "c3" },
  };
  return database.transaction(
    async (tx) => {
      const everything = {};
      for (const view of VIEWS) everything[view] = comparable(await tx.execute(`select * from ${view}`));
      for (const { name, parameters } of await tx.execute(STATISTICS)) {
        const args = Object.fromEntries(parameters.map((parameter) => [parameter, known[parameter]]));
        everything[name] = comparable(await statistic(tx, name, args));
      }
      return everything;
    },
    { readOnly: true, timeoutMs: 0 },
  );
}
