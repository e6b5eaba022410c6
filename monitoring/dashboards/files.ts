import { decisionsDashboard } from "./decisions.js";
import { operationsDashboard } from "./operations.js";

/** What `npm run dashboards` writes, and where. */
export function dashboardFiles(): { url: URL; json: string }[] {
  return [operationsDashboard(), decisionsDashboard()].map((dashboard) => {
    // The SDK gives every row the id 0.
    const panels = dashboard.panels?.map((panel, index) => ({ ...panel, id: index + 1 }));
    return {
      url: new URL(`../grafana/dashboards/${dashboard.uid}.json`, import.meta.url),
      json: `${JSON.stringify({ ...dashboard, panels }, null, 2)}\n`,
    };
  });
}
