import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { openDatabase } from "../../src/store/connection/open.js";
import { DatabaseUnavailable, DatabaseUnusable } from "../../src/store/connection/unavailable.js";
import { checkDatabase } from "../../src/store/schema/check.js";
import { migrate } from "../../src/store/schema/migrate.js";
import { hasFrontEnds, startPgBouncer } from "../faults/front-ends.js";
import { freePort } from "../support/cluster.js";
import { startFaultRelay } from "../support/fault-relay.js";
import { createDatabase, hasPostgres, query, startPostgres } from "../support/postgres.js";
import { findProgram } from "../support/programs.js";

const openssl = findProgram("openssl");
const FOR_OTHER_CLIENTS = [
  "schema=public&pgbouncer=true&connection_limit=1&pool_timeout=20",
  "supa=base-pooler.x&workaround=supabase-pooler.vercel",
  "keepalives=1&keepalives_idle=30&tcp_user_timeout=1000&connect_timeout=15",
  "gssencmode=disable&channel_binding=prefer&client_encoding=LATIN1&application_name=me@host",
];

afterEach(() => vi.unstubAllEnvs());

function open(databaseUrl) {
  const database = openDatabase({ databaseUrl, dataDir: "" });
  onTestFinished(() => database.close());
  return database;
}

async function isEncrypted(url) {
  const ask = "select ssl from pg_stat_ssl where pid = pg_backend_pid()";
  return (await open(url).transaction((tx) => tx.execute(ask)))[0].ssl;
}

const failureOf = (url) => isEncrypted(url).catch((error) => error);

describe.skipIf(!hasPostgres || !openssl)("TLS with a private CA", () => {
  const folder = mkdtempSync(join(tmpdir(), "decilog-tls-"));
  let cluster;
  let byAddress;
  let byName;

  function certify(name, ...flags) {
    const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", `${name}.key`];
    const args = ["req", "-x509", ...key, "-subj", `/CN=${name}`, "-out", `${name}.crt`, ...flags];
    execFileSync(openssl, args, { cwd: folder, stdio: "pipe" });
  }

  beforeAll(async () => {
    certify("ca");
    certify("other-ca");
    certify("server", "-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "subjectAltName=DNS:localhost");
    const files = Object.fromEntries(
      ["server.crt", "server.key"].map((name) => [name, readFileSync(join(folder, name))]),
    );
    cluster = await startPostgres({ settings: { ssl: "on", fsync: "off" }, files });
    byAddress = (await cluster.createDatabase()).url;
    byName = byAddress.replace("127.0.0.1", "localhost");
  });
  afterAll(async () => {
    await cluster.close();
    rmSync(folder, { recursive: true });
  });

  test("verify-full connects and migrates", async () => {
    const url = `${byName}?sslmode=verify-full&sslrootcert=${folder}/ca.crt`;
    expect(await isEncrypted(url)).toBe(true);
    expect(await migrate(open(url))).not.toHaveLength(0);
  });

  test("verify-full refuses another host name, which verify-ca accepts", async () => {
    const error = await failureOf(`${byAddress}?sslmode=verify-full&sslrootcert=${folder}/ca.crt`);
    expect(error).toBeInstanceOf(DatabaseUnusable);
    expect(await isEncrypted(`${byAddress}?sslmode=verify-ca&sslrootcert=${folder}/ca.crt`)).toBe(true);
  });

  test.each(["verify-full", "verify-ca", "require"])("%s refuses a certificate from another CA", async (mode) => {
    const error = await failureOf(`${byName}?sslmode=${mode}&sslrootcert=${folder}/other-ca.crt`);
    expect(error).toBeInstanceOf(DatabaseUnusable);
    expect(error.message).toMatch(/certificate/);
  });

  test.each(["verify-full", "verify-ca", "require"])("%s takes its CA from PGSSLROOTCERT", async (mode) => {
    vi.stubEnv("PGSSLROOTCERT", `${folder}/ca.crt`);
    expect(await isEncrypted(`${byName}?sslmode=${mode}`)).toBe(true);
    vi.stubEnv("PGSSLROOTCERT", `${folder}/other-ca.crt`);
    expect(await failureOf(`${byName}?sslmode=${mode}`)).toBeInstanceOf(DatabaseUnusable);
    expect(await isEncrypted(`${byName}?sslmode=${mode}&sslrootcert=${folder}/ca.crt`)).toBe(true);
  });

  test("PGSSLMODE counts where the URL is silent", async () => {
    vi.stubEnv("PGSSLMODE", "verify-full");
    expect(await failureOf(byName)).toBeInstanceOf(DatabaseUnusable);
    expect(await isEncrypted(`${byName}?sslmode=disable`)).toBe(false);
  });

  test("verify-full with no sslrootcert does not trust the private CA", async () => {
    expect(await failureOf(`${byName}?sslmode=verify-full`)).toBeInstanceOf(DatabaseUnusable);
  });

  test.each([
    ["", true],
    ["?sslmode=prefer", true],
    ["?sslmode=require", true],
    ["?sslmode=disable", false],
  ])("with %j, encryption is %s", async (suffix, encrypted) => {
    expect(await isEncrypted(byAddress + suffix)).toBe(encrypted);
  });
});

describe.skipIf(!hasPostgres)("reaching a server", () => {
  let created;
  beforeAll(async () => {
    created = await createDatabase();
  });
  afterAll(() => created.drop());

  test("a wrong password is named and not shown", async () => {
    const error = await failureOf(created.url.replace(/:\w+@/, ":hunter2@"));
    expect(error).toBeInstanceOf(DatabaseUnusable);
    expect(error.message).toMatch(/password authentication failed/);
    expect(error.message).not.toContain("hunter2");
  });

  test.each([
    ["a missing database", (url) => `${url}x`, /does not exist/],
    ["required TLS that the server lacks", (url) => `${url}?sslmode=require`, /does not support SSL/],
  ])("%s is not worth a retry", async (_name, change, cause) => {
    const error = await failureOf(change(created.url));
    expect(error).toBeInstanceOf(DatabaseUnusable);
    expect(error.message).toMatch(cause);
  });

  test.each(FOR_OTHER_CLIENTS)("a URL with %s works", async (parameters) => {
    expect(await isEncrypted(`${created.url}?${parameters}`)).toBe(false);
  });

  test.skipIf(!hasFrontEnds)(
    "PgBouncer takes those URLs too, and its refusals are not taken for an outage",
    async () => {
      const pooler = await startPgBouncer(created.url);
      onTestFinished(pooler.close);
      for (const parameters of FOR_OTHER_CLIENTS) expect(await isEncrypted(`${pooler.url}?${parameters}`)).toBe(false);
      for (const refused of [
        `${pooler.url}?options=-c%20work_mem%3D7MB`,
        `${pooler.url}?work_mem=7MB`,
        `${pooler.url}x`,
        pooler.url.replace(/:\w+@/, ":wrong@"),
        pooler.url.replace("//", "//nobody"),
      ]) {
        expect(await failureOf(refused), refused).toBeInstanceOf(DatabaseUnusable);
      }
    },
  );

  test("no password is shown, whatever signs it holds", async () => {
    const signs = [..."/?#@=:%&[] +\\"];
    const place = `127.0.0.1:${await freePort()}/app`;
    for (const password of signs.flatMap((one) => signs.map((other) => `4711${one}4712${other}4713`))) {
      const error = await Promise.resolve(`postgres://app:${password}@${place}`)
        .then(isEncrypted)
        .catch((error) => error);
      expect(error.message.replace(place.slice(0, -4), ""), password).not.toMatch(/471[123]/);
    }
  });

  test("settings for the server reach it", async () => {
    const database = open(`${created.url}?schema=public&options=-c%20work_mem%3D7MB`);
    expect(await database.transaction((tx) => tx.execute("show work_mem"))).toEqual([{ work_mem: "7MB" }]);
  });

  test("a closed port is worth a retry", async () => {
    const error = await failureOf(`postgres://app@127.0.0.1:${await freePort()}/app`);
    expect(error).toBeInstanceOf(DatabaseUnavailable);
    expect(error).not.toBeInstanceOf(DatabaseUnusable);
  });

  test("a connection that the server ended while idle is replaced unnoticed", async () => {
    const database = open(created.url);
    const pid = async () => (await database.transaction((tx) => tx.execute("select pg_backend_pid() as pid")))[0].pid;
    const first = await pid();
    await query(created.superuserUrl, `select pg_terminate_backend(${first}, 5000)`);
    expect(await pid()).not.toBe(first);
  });

  test("a server that goes silent is left at the deadline, and frees our locks by itself", async () => {
    const relay = await startFaultRelay(created.url);
    onTestFinished(() => relay.close());
    const database = open(relay.url);
    const lock = (tx) => tx.execute("select pg_advisory_xact_lock(1)");
    const lockAndLoseTouch = (tx) => lock(tx).then(relay.drop);
    await expect(database.transaction(lockAndLoseTouch, { timeoutMs: 1500 })).rejects.toThrow(/within 1.5 s/);
    relay.heal();
    expect(await database.transaction(lock)).toHaveLength(1);
  });

  test("check describes the database and changes nothing", async () => {
    expect(await checkDatabase({ databaseUrl: created.url, dataDir: "" })).toMatch(/Postgres \d+.*to apply: \d/);
    expect(await query(created.url, "select from pg_tables where schemaname = 'decilog'")).toHaveLength(0);
  });
});

test.each([
  ["postgres://app:hun/ter2@127.0.0.1:1/app", /%2F/],
  ["postgres://app:12/hunter2==@127.0.0.1:1/app", /%2F/],
  ["postgres://app:/hunter2+x=@127.0.0.1:1/app?sslmode=require", /%2F/],
  ["postgres://app:12?hunter2=x@127.0.0.1:1/app", /%3F/],
  ["postgres://app:hunter2/app", /port that is no number/],
  ["postgres://app:hunter2@127.0.0.1:1/app?ssl_mode=verify-full", /parameter ssl_mode/],
  ["postgres://app:hunter2@127.0.0.1:1/app?gssencmode=require", /parameter gssencmode/],
  ["postgres://app:hunter2@127.0.0.1:1/app?sslmode=strict", /sslmode=strict; expected/],
  ["postgres://app:hunter2@127.0.0.1:1/app?sslrootcert=/no/such.crt", /\/no\/such.crt/],
])("%s is refused with its cause, and without its password", (databaseUrl, cause) => {
  const opening = () => openDatabase({ databaseUrl, dataDir: "" });
  expect(opening).toThrow(cause);
  expect(opening).not.toThrow(/ter2/);
});
