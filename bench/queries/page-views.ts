import { resolveConfig } from "../../src/config/resolve.js";
import { createLog } from "../../src/log.js";
import { pageRoutes } from "../../src/page/routes.js";
import type { Database } from "../../src/store/connection/database.js";
import type { TimedQueries } from "./cases.js";

/** Each view of the page, from its request to the last byte of its HTML. */
export async function timedViews(database: Database): Promise<TimedQueries> {
  const gates = { "question-2": { model: "jev-1.15.0", threshold: 0.9, max_error: 0.05 } };
  const config = resolveConfig({ projects: { shop: { gates } } });
  const app = pageRoutes({ database, currentConfig: () => config, proxyUrl: "", log: await createLog("error") });
  const [ids] = await database.transaction((tx) =>
    tx.execute(`select
      (select min(question_id) from series where question_name = 'question-2') as busiest,
      (select min(question_id) from series where question_name = 'question-97') as quiet,
      (select decision_id from labels order by decision_id limit 1) as decision`),
  );

  const view = (path: string) => async (): Promise<string> => {
    // Narrowed to a project, as it is for a key.
    const url = new URL(path, "http://localhost");
    if (!url.searchParams.has("project")) url.searchParams.set("project", "shop");
    const reply = await app.request(url, { headers: { host: url.host } });
    if (!reply.ok) throw new Error(`${path} gave ${reply.status}`);
    return reply.text();
  };
  const paths = {
    "overview, 24 hours": "/?period=24h",
    "overview, 7 days": "/",
    "overview, 30 days": "/?period=30d",
    "overview, a year": "/?period=1y",
    "overview, cost by customer": "/?period=30d&by=customer",
    "busiest question, 30 days": `/questions/${ids?.busiest}?period=30d`,
    "quiet question, retired model": `/questions/${ids?.quiet}?period=30d&model=jev-1.14.0`,
    "busiest question, a limit": "/questions/question-2?max_error=0.1",
    "review, a new reviewer": "/review?question=question-2",
    "review, toward a limit": "/review?question=question-2&max_error=0.1",
    "compare, 30 days": "/compare/question-2?period=30d",
    "failures, 30 days": "/failures?period=30d",
    "failures, one tag": "/failures?period=30d&tag=env=prod",
    "one decision": `/decisions/${ids?.decision}`,
    decisions: "/decisions",
    "decisions, oldest page": `/decisions?before=${ids?.decision}`,
    "decisions, idle project": "/decisions?project=idle",
    "decisions, unsure": "/decisions?max=0.7",
    "decisions, rarely that unsure": "/decisions?max=0.22",
    "decisions, never that unsure": "/decisions?max=0.1",
    "decisions, a range that nothing is in": "/decisions?min=0.50001&max=0.50002",
    "decisions, narrow probability": "/decisions?min=0.5&max=0.501",
    "decisions, retired model": "/decisions?model=jev-1.14.0",
    "decisions, reference": "/decisions?ref=item-1000",
    "decisions, unknown tag": "/decisions?tag=env=none",
    "decisions, rare tag and question": "/decisions?tag=customer=c7&question=question-97",
    "decisions, common tag and unsure": "/decisions?tag=env=prod&max=0.22",
    "decisions, every filter": "/decisions?tag=env=staging&question=question-97&model=jev-1.14.0&max=0.25",
  };
  return Object.fromEntries(Object.entries(paths).map(([name, path]) => [`page: ${name}`, view(path)]));
}
