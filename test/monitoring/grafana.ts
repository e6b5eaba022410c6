import { readFileSync } from "node:fs";

export function readDashboard(uid) {
  return JSON.parse(readFileSync(new URL(`../../monitoring/grafana/dashboards/${uid}.json`, import.meta.url), "utf8"));
}

/** Fills in variables and macros as Grafana's Postgres data source does. Anything else with a $ is an error. */
export function expandSql(text, { from, to, variables }) {
  const time = (ms) => `'${new Date(ms).toISOString()}'`;
  const expanded = text
    .replace(/\$\{(\w+):sqlstring\}/g, (_, name) => `'${variables[name].replaceAll("'", "''")}'`)
    .replaceAll("$__interval_ms", Math.max(60_000, Math.round((to - from) / 100)))
    .replaceAll("$__timeFrom()", time(from))
    .replaceAll("$__timeTo()", time(to));
  if (/\$[{\w]/.test(expanded)) throw new Error(`an unquoted variable or an unknown macro in: ${expanded}`);
  return expanded;
}

/** Every query of the decisions dashboard, as `[title, SQL, hours it is limited to]`. */
export function decisionQueries() {
  const { panels, templating, annotations } = readDashboard("decilog-decisions");
  return [
    ...templating.list.filter(({ type }) => type === "query").map(({ name, query }) => [`the variable ${name}`, query]),
    ...annotations.list.map(({ name, target }) => [`the annotation ${name}`, target.rawSql]),
    ...panels.flatMap(({ title, targets = [], timeFrom }) =>
      targets.map(({ refId, rawSql }) => [`${title} (${refId})`, rawSql, timeFrom && Number.parseInt(timeFrom, 10)]),
    ),
  ];
}
