import type { JSX } from "hono/jsx/jsx-runtime";
import type { Config } from "../../config/types.js";
import { Table } from "../parts/table.js";

export function BaseUrls({ config, proxyUrl }: { config: Config; proxyUrl: string }): JSX.Element {
  const base = config.keys.size > 0 ? `${proxyUrl}/p/<key>` : proxyUrl;
  return (
    <section class="card">
      <h2>No calls in this period</h2>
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
            class: "fill wrap",
            cell: ({ name, appSetting }) => <code class="pasted">{appSetting(`${base}/${name}`)}</code>,
          },
        ]}
      />
    </section>
  );
}
