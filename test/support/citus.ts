import { randomBytes } from "node:crypto";
import { query } from "./cluster.js";

/** A superuser's URL of a Citus coordinator whose workers are added, and which trust it and its test roles. */
export const citusUrl = process.env.DECILOG_TEST_CITUS;

/** An empty database on every node of that cluster, for a role that is no superuser. `workerUrls` are the superuser's. */
export async function createCitusDatabase() {
  const name = `test_${randomBytes(6).toString("hex")}`;
  const nodes = await query(citusUrl, "select nodename, nodeport from pg_dist_node where groupid > 0 order by groupid");
  const at = (host, path) => Object.assign(new URL(citusUrl), { host, pathname: path }).href;
  const { host, hostname, port, pathname } = new URL(citusUrl);
  const workers = nodes.map(({ nodename, nodeport }) => `${nodename}:${nodeport}`);
  for (const node of [host, ...workers]) {
    await query(at(node, pathname), `create database ${name}`);
    await query(at(node, name), "create extension citus");
  }
  await query(
    at(host, name),
    `select citus_set_coordinator_host('${hostname}', ${port || 5432})`,
    ...nodes.map(({ nodename, nodeport }) => `select citus_add_node('${nodename}', ${nodeport})`),
    `create role ${name} login`,
    `create schema decilog authorization ${name}`,
    `alter role ${name} set citus.shard_count = 4`,
  );
  return {
    name,
    url: `postgres://${name}@${host}/${name}`,
    superuserUrl: at(host, name),
    workerUrls: workers.map((worker) => at(worker, name)),
    async drop() {
      for (const node of [host, ...workers]) {
        // Citus's own background worker may connect again in the middle of a drop.
        const drop = () => query(at(node, pathname), `drop database if exists ${name} with (force)`);
        await drop().catch(drop).catch(drop);
      }
      await query(citusUrl, `drop role ${name}`);
    },
  };
}
