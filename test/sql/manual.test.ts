import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { call, DAY, FRAUD, HOUR, write } from "./calls.js";
import { useDatabase } from "./databases.js";

const db = useDatabase();
const manual = readFileSync("docs/sql.md", "utf8");
const queries = [...manual.matchAll(/```sql\n(.*?);\n```/gs)].map(([, query]) => query);

test("every query of docs/sql.md runs, and a day's spend keeps its date in any zone", async () => {
  const noon = Math.floor(Date.now() / DAY) * DAY - 12 * HOUR;
  await write(db, call([[FRAUD, [0.9]]], { at: noon, cost_usd: 2 }));
  expect(queries.length).toBeGreaterThan(5);
  for (const query of queries) await db.rows(query);

  const byDay = queries.find((query) => query.includes(" as day"));
  for (const zone of ["America/Los_Angeles", "Asia/Tokyo"]) {
    const days = await db.run(`set local time zone '${zone}'; select day::text, cost_usd from (${byDay}) spend`);
    expect(days.flat()).toEqual([{ day: new Date(noon).toISOString().slice(0, 10), cost_usd: 2 }]);
  }
});

test("docs/sql.md lists the columns of the main views", async () => {
  for (const view of ["requests", "failures", "decisions", "model_changes", "served_models"]) {
    const listed = new RegExp(`^\\| \`${view}\` \\|.*\\| (.*) \\|$`, "m").exec(manual)[1].match(/\w+/g);
    const columns = `select attname::text from pg_attribute where attrelid = '${view}'::regclass order by attnum`;
    expect(listed).toEqual(await db.column(columns));
  }
});
