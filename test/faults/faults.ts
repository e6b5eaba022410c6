import { setTimeout as sleep } from "node:timers/promises";
import postgres from "postgres";
import { query } from "../support/postgres.js";
import { until } from "./traffic.js";

// Each fault breaks something in a rig. One that lasts gives back the function that mends it.

export async function killProxy(rig) {
  await rig.decilog.stop("SIGKILL");
  await rig.start();
}

async function lockTable({ created }, table) {
  const client = postgres(created.superuserUrl, { max: 1, onnotice: () => {} });
  await client.unsafe(`begin; lock table decilog.${table}`);
  return () => client.end({ timeout: 0 });
}

function setReadOnly({ created }, value) {
  return query(
    created.superuserUrl,
    `alter role ${created.name} set default_transaction_read_only = ${value}`,
    `select pg_terminate_backend(pid) from pg_stat_activity where usename = '${created.name}'`,
  );
}

export const POSTGRES_FAULTS = {
  "cut off just before a commit": (rig) => rig.relay.cutAtCommit("before"),
  "cut off just after a commit": (rig) => rig.relay.cutAtCommit("after"),
  async "refusing connections"(rig) {
    rig.relay.refuse();
    return rig.relay.heal;
  },
  async silent(rig) {
    rig.relay.drop();
    return rig.relay.heal;
  },
  async "read-only"(rig) {
    await setReadOnly(rig, "on");
    return () => setReadOnly(rig, "off");
  },
  locked: (rig) => lockTable(rig, "request_rows"),
  /** Needs a cluster of the rig's own. */
  async "crashed mid-batch"(rig) {
    // The summaries come last in a batch, so the writer stops there with its rows inserted.
    const unlock = await lockTable(rig, "decision_hours");
    const waiting = "select from pg_stat_activity where wait_event_type = 'Lock' and query like '%write_batch($%'";
    await until(async () => (await query(rig.cluster.url, waiting)).length > 0, "a batch to be under way");
    await rig.cluster.crash();
    await unlock();
    return rig.cluster.start;
  },
};

async function asUser({ dataDir }, work) {
  const client = postgres({ host: dataDir, port: 5432, max: 1, ssl: false });
  await work(client).finally(() => client.end({ timeout: 0 }));
}

export const EMBEDDED_FAULTS = {
  // PGlite cannot wait for input in the middle of a statement, and takes that as fatal.
  "its thread dies": (rig) =>
    asUser(rig, (client) =>
      client.unsafe("copy settings from stdin").then(
        () => Promise.reject(new Error("the thread survived")),
        () => {},
      ),
    ),
  "a statement never ends": (rig) =>
    asUser(rig, async (client) => {
      await client.unsafe("begin");
      await Promise.race([client.unsafe("select pg_sleep(1e6)").catch(() => {}), sleep(500)]);
    }),
};
