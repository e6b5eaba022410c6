// The statistics as a textbook states them, sharing nothing with the SQL.

export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const mean = (values) => sum(values) / values.length;

export function percentile(values, share) {
  const sorted = values.toSorted((a, b) => a - b);
  const place = share * (sorted.length - 1);
  return sorted[Math.floor(place)] + (place % 1) * (sorted[Math.ceil(place)] - sorted[Math.floor(place)]);
}

/** One object for each decision of these calls. */
export function decisionsOf(calls) {
  return calls.flatMap(({ record, at, id }) =>
    record.decisions.map(([position, , name, type, probabilities, answer, probability]) => {
      const weights = probabilities && (type === "noul" ? [probabilities[0], 1 - probabilities[0]] : probabilities);
      const shares = weights?.map((weight) => weight / sum(weights));
      return { ...record, at, id: id(position), name, type, shares, answer, probability };
    }),
  );
}

export const binOf = (probability, count) => Math.min(count - 1, Math.floor(probability * count + 1e-13));

function binomialAtMost(errors, trials, rate) {
  let lnTerm = trials * Math.log1p(-rate);
  let total = Math.exp(lnTerm);
  for (let k = 1; k <= errors; k++) {
    lnTerm += Math.log(((trials - k + 1) / k) * (rate / (1 - rate)));
    total += Math.exp(lnTerm);
  }
  return total;
}

export function clopperPearson(errors, trials, alpha = 0.05 / 20) {
  if (errors === trials) return 1;
  let [low, high] = [0, 1];
  for (let step = 0; step < 45; step++) {
    const middle = (low + high) / 2;
    if (binomialAtMost(errors, trials, middle) > alpha) low = middle;
    else high = middle;
  }
  return high;
}

/** Over decisions with `answer`, `probability` and an optional `weight`. `added` goes on every count. */
export function psiOf(baseline, recent, added = 0.5) {
  const counts = (decisions, categories, categoryOf) => {
    const totals = Array(categories).fill(added);
    for (const decision of decisions) totals[categoryOf(decision)] += decision.weight ?? 1;
    return totals;
  };
  const over = (categories, categoryOf) => {
    const [was, now] = [baseline, recent].map((decisions) => counts(decisions, categories, categoryOf));
    const [expected, actual] = [was, now].map((totals) => totals.map((count) => count / sum(totals)));
    return sum(
      actual.map((share, bin) =>
        share === expected[bin] ? 0 : (share - expected[bin]) * Math.log(share / expected[bin]),
      ),
    );
  };
  const frequency = counts(baseline, 100, ({ answer }) => answer);
  const commonest = [...frequency.keys()]
    .filter((answer) => frequency[answer] > added)
    .sort((a, b) => frequency[b] - frequency[a])
    .slice(0, 9);
  const byProbability = over(10, ({ probability }) => binOf(probability, 10));
  const byAnswer = over(commonest.length + 1, ({ answer }) => commonest.indexOf(answer) + 1);
  return { probability_psi: byProbability, answer_psi: byAnswer, psi: Math.max(byProbability, byAnswer) };
}
