import { rmSync } from "node:fs";
import { hasPostgres, startPostgres } from "./cluster.js";
import { runCli, tempFolder } from "./decilog.js";

/** One throwaway cluster and one empty embedded database for the whole run. Test processes inherit their places. */
export default async function setup() {
  const template = tempFolder();
  const [cluster, migrated] = await Promise.all([
    // Autovacuum's locks can outlast the half second that retention waits to drop a week.
    hasPostgres ? startPostgres({ settings: { fsync: "off", autovacuum: "off", max_connections: 200 } }) : undefined,
    runCli(["migrate", "--data-dir", template]),
  ]);
  if (migrated.code !== 0) throw new Error(migrated.stderr);
  process.env.DECILOG_TEST_TEMPLATE = template;
  if (cluster) process.env.DECILOG_TEST_CLUSTER = cluster.url;
  return async () => {
    await cluster?.close();
    rmSync(template, { recursive: true });
  };
}
