import { decisionQueries, expandSql } from "./grafana.js";

const HOUR = 3_600_000;

/** For the query benchmark: each query of the decisions dashboard over 30 days, with the busiest question chosen. */
export async function timedPanels(database) {
  const variables = { tag: "customer" };
  const run = (sql, hours = 30 * 24) => {
    const text = expandSql(sql, { from: Date.now() - hours * HOUR, to: Date.now(), variables });
    return database.transaction((tx) => tx.execute(text), { readOnly: true });
  };
  const queries = decisionQueries();
  for (const name of ["project", "question", "wording", "model"]) {
    const [, sql] = queries.find(([title]) => title === `the variable ${name}`);
    [variables[name]] = Object.values((await run(sql))[0]);
  }
  return Object.fromEntries(queries.map(([title, sql, hours]) => [`Grafana: ${title}`, () => run(sql, hours)]));
}
