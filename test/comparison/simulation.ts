import { seeded } from "../sql/calls.js";

const PAIRS = 50_000;
const DISAGREEMENT = 0.1;

/**
 * Asks the product, for each number of labelled disagreements, the fewest wins of the candidate with which the verdict
 * is one of these. One more label moves that by at most one, so it takes one question for each number.
 */
function fewestWins(rows, verdicts, labels, margin) {
  return rows(`
    with recursive steps (labels, wins) as (
      select 0, ${verdicts.includes("needs_labels") ? 0 : 1}
      union all
      select labels + 1, wins + (
        select (verdict_of(low, high, ${margin}) <> all ('{${verdicts}}'))::integer
        from difference_bounds(${PAIRS}, ${PAIRS * DISAGREEMENT}, wins, labels + 1 - wins, 0, 0)
      ) from steps where labels < ${labels}
    )
    select wins from steps order by labels`).then((found) => found.map(({ wins }) => wins));
}

/** Someone who labels up to `labels` disagreements, looks after every label, and stops at the first verdict. */
export async function labeller(rows, labels, margin = 0.01) {
  const better = await fewestWins(rows, ["better"], labels, margin);
  const noWorse = await fewestWins(rows, ["better", "no_worse"], labels, margin);
  const notWorse = await fewestWins(rows, ["better", "no_worse", "needs_labels"], labels, margin);
  const verdictAt = (count, wins) =>
    (wins >= better[count] && "better") ||
    (wins >= noWorse[count] && "no_worse") ||
    (wins < notWorse[count] && "worse");

  /** `difference` is the candidate's true accuracy minus the model's. `seen` has every verdict on the way to the end. */
  return function simulate({ difference, runs, plainSample = false }) {
    const random = seeded(15);
    const results = Array.from({ length: runs }, () => {
      const seen = new Set();
      let spent = 0;
      let spentAtFirst = Number.POSITIVE_INFINITY;
      for (let count = 0, wins = 0; count < labels; ) {
        spent++;
        if (plainSample && random() >= DISAGREEMENT) continue;
        count++;
        if (random() < (1 + difference / DISAGREEMENT) / 2) wins++;
        const verdict = verdictAt(count, wins);
        if (verdict) spentAtFirst = Math.min(spentAtFirst, spent);
        if (verdict) seen.add(verdict);
      }
      const isWrong = { better: difference <= 0, no_worse: difference < -margin, worse: difference >= -margin };
      return { spentAtFirst, wrong: [...seen].some((verdict) => isWrong[verdict]) };
    });
    return {
      medianLabels: results.map(({ spentAtFirst }) => spentAtFirst).sort((a, b) => a - b)[runs >> 1],
      wrongShare: results.filter(({ wrong }) => wrong).length / runs,
    };
  };
}
