import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pino } from "pino";
import { describe, expect, test } from "vitest";
import { DatabaseUnavailable } from "../../src/store/connection/unavailable.js";
import { listSetAside, replay } from "../../src/store/set-aside/set-aside.js";
import { startStore } from "../../src/store/store.js";
import { call, DAY, noul } from "../sql/calls.js";
import { startFaultRelay } from "../support/fault-relay.js";
import { PATIENCE_MS } from "../support/patience.js";
import { createDatabase, hasPostgres, query } from "../support/postgres.js";
import { append, spoolOf } from "./backlog.js";

const fraud = noul("fraud");
const one = (fields, question = fraud) => call([[question, [0.9]]], fields);
const many = (count) => Array.from({ length: count }, () => one());

async function newDatabase({ onTestFinished }) {
  const created = await createDatabase();
  onTestFinished(created.drop);
  return created;
}

/** A store on a real spool, and what it has reported so far. */
async function start({ onTestFinished }, databaseUrl, { calls = [], secretFingerprint = "one" } = {}) {
  const dataDir = mkdtempSync(join(tmpdir(), "decilog-"));
  const backlog = await spoolOf(dataDir, calls);
  const seen = { up: [], stored: 0, setAside: 0, mismatch: undefined, logs: [] };
  const config = { dataDir, databaseUrl, projects: new Map() };
  const store = startStore({
    currentConfig: () => config,
    backlog,
    secretFingerprint,
    log: pino({}, { write: (line) => seen.logs.push(JSON.parse(line).msg) }),
    events: {
      databaseUp: (up) => seen.up.push(up),
      stored: (count) => (seen.stored += count),
      setAside: (count) => (seen.setAside += count),
      secretMismatch: (is) => (seen.mismatch = is),
    },
  });
  onTestFinished(async () => {
    await store.close();
    await backlog.close();
    rmSync(dataDir, { recursive: true });
  });
  const run = (statement) => store.database.transaction((tx) => tx.execute(statement));
  const add = (...added) => append(backlog, added).then(() => store.drain(PATIENCE_MS));
  /** Waits out the writer's first probe, in which a fault would meet a connection that is half made. */
  const idle = () => run("select 1").then(() => store.drain(PATIENCE_MS));
  return { store, backlog, seen, run, add, idle };
}

describe.skipIf(!hasPostgres).concurrent("the store", () => {
  test("sets aside the one record among thousands that is refused, and replays it once mended", async (context) => {
    const { store, seen, run, add } = await start(context, (await newDatabase(context)).url);
    await run("alter table request_rows add constraint picky check (external_ref <> 'poison')");
    const poison = one({ external_ref: "poison" });
    await add(...many(1700), poison, ...many(1300));

    expect(seen).toMatchObject({ stored: 3000, setAside: 1, up: [true] });
    expect(seen.logs.join()).toMatch(/refused a record \(23514.*set-aside list/);
    const id = poison.record.request_id;
    expect(await listSetAside(store.database)).toMatchObject([
      { request_id: id, error: expect.stringContaining("picky") },
    ]);

    expect(await replay(store.database, id)).toMatch(/picky/);
    await run("alter table request_rows drop constraint picky");
    expect(await replay(store.database, id)).toBeUndefined();
    expect(await run("select from decisions")).toHaveLength(3001);
    expect(await listSetAside(store.database)).toEqual([]);
  });

  const trigger = (body, kind = "trigger picky before", when = "") => `
    create function picky() returns trigger language plpgsql as $$
      begin if new.external_ref = 'poison' then ${body}; end if; return new; end $$;
    create ${kind} insert on request_rows ${when} for each row execute function picky()`;
  test.for([
    ["a trigger's RAISE EXCEPTION", trigger("raise exception 'no'")],
    ["a trigger's own error code", trigger("raise exception 'no' using errcode = 'ZZ123'")],
    ["a trigger's ASSERT", trigger("assert false")],
    ["a trigger's mistake", trigger("insert into no_such_table values (1)")],
    [
      "a deferred trigger",
      trigger("raise insufficient_privilege", "constraint trigger picky after", "initially deferred"),
    ],
    [
      "a row policy",
      `alter table request_rows enable row level security, force row level security;
      create policy picky on request_rows using (true) with check (external_ref is distinct from 'poison')`,
    ],
  ])("sets aside what %s refuses, and is not blocked", async ([_name, statement], context) => {
    const { seen, run, add } = await start(context, (await newDatabase(context)).url);
    await run(statement);
    await add(...many(3), one({ external_ref: "poison" }), ...many(3));
    expect(seen).toMatchObject({ stored: 6, setAside: 1, up: [true] });
  });

  test("sets nothing aside when a trigger refuses even an empty batch, and stores all once it is gone", async (context) => {
    const { seen, run, add } = await start(context, (await newDatabase(context)).url);
    await run(`
      create function frozen() returns trigger language plpgsql as $$ begin raise exception 'frozen'; end $$;
      create trigger frozen before insert on request_rows execute function frozen()`);
    const adding = add(...many(3));
    await context.expect.poll(() => seen.logs.join()).toMatch(/refuses writes: frozen/);
    await run("drop trigger frozen on request_rows");
    await adding;
    expect(seen).toMatchObject({ stored: 3, setAside: 0 });
  });

  test("lets a refused definition take down only the records that use it", async (context) => {
    const { seen, add } = await start(context, (await newDatabase(context)).url);
    const unstorable = { ...noul("odd"), line: noul("odd").line.replace("Is it", "\\u0000") };
    await add(...many(5), one({}, unstorable), ...many(5));
    expect(seen).toMatchObject({ stored: 10, setAside: 1 });
  });

  test.for([
    ["a NUL", { external_ref: "a\0b", tags: { a: "\0" } }],
    ["no usable id", { request_id: "nonsense" }],
    ["no project", { project: undefined }],
  ])("sets aside a record with %s", async ([_name, fields], context) => {
    const { seen, run, add } = await start(context, (await newDatabase(context)).url);
    const bad = one(fields);
    await add(one(), bad);
    expect(seen).toMatchObject({ stored: 1, setAside: 1 });
    expect(await run("select record from set_aside")).toEqual([{ record: JSON.stringify(bad.record) }]);
  });

  test("does not keep a refused record that was erased while it waited", async (context) => {
    const { run, add } = await start(context, (await newDatabase(context)).url);
    await run("insert into erasures (before, reference_hash) values (now() + interval '1 hour', text_hash('ada'))");
    await add(...["ada", "bob"].map((external_ref) => one({ external_ref, question_count: "x" })));
    expect(await run("select record::json ->> 'external_ref' as ref from set_aside")).toEqual([{ ref: "bob" }]);
  });

  test("stores records from weeks with no partition, and from a clock that is far off", async (context) => {
    const { seen, add } = await start(context, (await newDatabase(context)).url);
    const times = [0, Date.now() - 400 * DAY, Date.now() + 30 * DAY, Date.UTC(2106, 1, 7), Date.UTC(9999, 11, 31)];
    await add(...times.map((at) => one({ at })));
    expect(seen).toMatchObject({ stored: times.length, setAside: 0 });
  });

  test("reports an outage while idle, once, and its end", async (context) => {
    const relay = await startFaultRelay((await newDatabase(context)).url);
    context.onTestFinished(relay.close);
    const { seen, run, idle } = await start(context, relay.url);
    await idle();
    relay.refuse();
    await context.expect.poll(() => seen.up).toEqual([true, false]);
    await expect(run("select 1")).rejects.toBeInstanceOf(DatabaseUnavailable);
    relay.heal();
    await context.expect.poll(() => seen.up).toEqual([true, false, true]);
    expect(seen.logs.slice(1)).toEqual([
      expect.stringMatching(/is unavailable/),
      expect.stringMatching(/writes again/),
    ]);
  });

  test("starts again on a database that was emptied under it", async (context) => {
    const created = await newDatabase(context);
    const { run, add } = await start(context, created.url);
    await add(one());
    await query(
      created.superuserUrl,
      // The store's upkeep may be under way, and would deadlock with the drop.
      "select pg_advisory_lock(hashtext('decilog.upkeep'))",
      `drop schema decilog cascade; create schema decilog authorization ${created.name}`,
    );
    await add(one(), one());
    expect(await run("select from decisions")).toHaveLength(2);
  });

  test("keeps its backlog when draining runs out of time", async (context) => {
    const relay = await startFaultRelay((await newDatabase(context)).url);
    context.onTestFinished(relay.close);
    relay.drop();
    const { store, backlog } = await start(context, relay.url, { calls: many(3) });
    await store.drain(100);
    await store.close();
    expect(await backlog.close()).toBe(3);
  });

  test("waits out a password that goes wrong after the first contact", async (context) => {
    const created = await newDatabase(context);
    const { seen, add, idle } = await start(context, created.url);
    await idle();
    const setPassword = (password) => `alter role ${created.name} password '${password}'`;
    const disconnect = `select pg_terminate_backend(pid, ${PATIENCE_MS}) from pg_stat_activity where usename = '${created.name}'`;
    await query(created.superuserUrl, setPassword("rotated"), disconnect);
    const adding = add(one());
    await context.expect.poll(() => seen.logs.join()).toMatch(/password authentication failed/);
    await query(created.superuserUrl, setPassword(new URL(created.url).password));
    await adding;
    expect(seen.stored).toBe(1);
  });

  test("says so when its secret is not the database's, and still records", async (context) => {
    const { url } = await newDatabase(context);
    const first = await start(context, url);
    await first.add(one());
    const second = await start(context, url, { secretFingerprint: "another" });
    await second.add(one());
    expect([first.seen.mismatch, second.seen.mismatch]).toEqual([false, true]);
    expect(second.seen).toMatchObject({ stored: 1, logs: [expect.stringContaining("DECILOG_SECRET")] });
  });
});
