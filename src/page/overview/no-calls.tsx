import type { JSX } from "hono/jsx/jsx-runtime";
import { latestCall } from "../../analysis/browsing/traffic.js";
import { counted, day } from "../browser/format.js";
import { Table } from "../parts/table.js";
import { Card, Time } from "../parts/widgets.js";
import { periodReaching } from "../period.js";
import { isUnknownProject, type PageRequest } from "../view.js";

/** Why a period has no answered call. */
export async function noCalls(request: PageRequest, failed: number): Promise<JSX.Element | null> {
  const { database, projects, links } = request;
  if (failed > 0)
    return (
      <Card title="Every call in this period failed" class="problem">
        <p>
          Your app reaches the proxy, but the upstream answered none of its {counted(failed, "call")}.{" "}
          <a href={links.to("/failures")}>See the failed calls</a>
        </p>
      </Card>
    );
  const latest = await latestCall(database, projects);
  if (latest)
    return (
      <Card title="No calls in this period">
        <Earlier request={request} noun="call" at={latest} />
      </Card>
    );
  return isUnknownProject(request) ? null : <BaseUrls request={request} />;
}

/** Says when the latest one was, and leads to a period that holds it. */
export function Earlier({ request, noun, at }: { request: PageRequest; noun: string; at: Date }): JSX.Element {
  const period = periodReaching(at);
  return (
    <p>
      The latest {noun} was on <Time at={at} format={day} />.{" "}
      {period ? (
        <a href={request.links.here({ period: period.name })}>Show {period.name}</a>
      ) : (
        <>
          That is beyond the page's longest period, but not beyond <code>decilog cost</code> and{" "}
          <code>decilog report</code>.
        </>
      )}
    </p>
  );
}

function BaseUrls({ request: { config, proxyUrl, projects } }: { request: PageRequest }): JSX.Element {
  const base = config.keys.size > 0 ? `${proxyUrl}/p/<key>` : proxyUrl;
  return (
    <Card title={projects && config.projects.size > 1 ? "No calls yet in this project" : "No calls yet"}>
      <p class="muted">
        Point your app at the proxy with one of these base URLs, make a call, and reload. To look around first, run{" "}
        <code>decilog demo</code>.
      </p>
      <Table
        label="Base URLs"
        rows={[...config.upstreams.values()]}
        columns={[
          { title: "Upstream", cell: ({ name }) => <b>{name}</b> },
          {
            title: "In your app",
            class: "fill",
            cell: ({ name, appSettingText }) => (
              <code class="pasted">{appSettingText.replaceAll("{url}", `${base}/${name}`)}</code>
            ),
          },
        ]}
      />
    </Card>
  );
}
