import { hasPostgres, startPostgres } from "./cluster.js";

/** One throwaway cluster for the whole run. Test processes inherit its address. */
export default async function setup() {
  if (!hasPostgres) return;
  // Autovacuum's locks can outlast the half second that retention waits to drop a week.
  const cluster = await startPostgres({ settings: { fsync: "off", autovacuum: "off", max_connections: 200 } });
  process.env.DECILOG_TEST_CLUSTER = cluster.url;
  return cluster.close;
}
