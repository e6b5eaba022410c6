import { expect, test } from "vitest";
import { storeOutcomes } from "../../src/analysis/outcomes/store-outcomes.js";
import { erase } from "../../src/store/erasure/erase.js";
import { runUpkeep } from "../../src/store/upkeep/chores.js";
import { batchOf, call, DAY, FRAUD, HOUR, write } from "../sql/calls.js";
import { expectSummariesRight, useDatabase } from "../sql/databases.js";
import { expectNoSecrets, secretCall, secretFailure } from "./secrets.js";

const db = useDatabase();
const KEPT = new Map([["shop", ["team", "env"]]]);
const tags = { team: "support", customer: "SECRET-customer" };
const byTeam = () => db.rows("select name, cost_usd from spend(split_by => 'tag:team') order by name");

test.each([{ externalRef: "SECRET-ref" }, { tag: { key: "customer", value: "SECRET-customer" } }])(
  "erasing by %j leaves the spend with its team where the project keeps that tag, stored or spooled",
  async (filter) => {
    const calls = () => [secretCall({ tags }), secretCall({ tags, project: "bank" }), secretFailure({ tags })];
    await write(db, calls(), call([], { cost_usd: 1 }));
    await erase(db, filter, KEPT);
    await write(db, calls());

    await expectNoSecrets(db);
    expect(await byTeam()).toEqual([
      { name: "(erased)", cost_usd: 4 },
      { name: "support", cost_usd: 4 },
      { name: null, cost_usd: 1 },
    ]);
    expect(await db.column("select tags from failures")).toEqual([{ team: "support" }, { team: "support" }]);
    await expectSummariesRight(db);
  },
);

test("the label of an erased call does not pass to a later call with its reference", async () => {
  const asked = (hoursAgo, probability) =>
    call([[FRAUD, [probability]]], { at: Date.now() - hoursAgo * HOUR, external_ref: "ticket" });
  const hoursAgo = (hours) => new Date(Date.now() - hours * HOUR).toISOString();
  await write(db, asked(4, 0.9), asked(1, 0.1));
  await storeOutcomes(db, "shop", [
    { external_ref: "ticket", question: "fraud", label: true, observed_at: hoursAgo(3) },
  ]);
  await erase(db, { before: hoursAgo(3.5) });
  expect(await db.column("select outcome from answers")).toEqual([null]);
});

test("a kept tag goes when it is the condition", async () => {
  const made = () => secretCall({ tags: { team: "SECRET-team", env: "prod" } });
  await write(db, made());
  await erase(db, { externalRef: "SECRET-ref" }, KEPT);
  await erase(db, { tag: { key: "team", value: "SECRET-team" } }, KEPT);
  await write(db, made());
  await expectNoSecrets(db);
  expect(await db.column("select tags from requests")).toEqual([{ env: "prod" }, { env: "prod" }]);
});

test.each([{ project: "shop" }, { before: new Date(Date.now() - DAY).toISOString() }])(
  "erasing by %j leaves the model changes of a project whose calls retention took",
  async (filter) => {
    const upgrade = (project, daysAgo) =>
      ["jev-1", "jev-2"].map((model_served, n) =>
        call([[FRAUD, [1]]], { project, model_served, at: Date.now() - daysAgo * DAY + n }),
      );
    await write(db, upgrade("bank", 60), upgrade("shop", 2));
    await runUpkeep(db, { retentionDays: 30 });
    await erase(db, filter);
    expect(await db.column("select project from model_changes")).toEqual(["bank"]);
  },
);

test("an older call reads no more tombstones when there are 2,000", async () => {
  const older = Array.from({ length: 50 }, (_, n) =>
    call([[FRAUD, [1]]], { at: Date.now() - DAY, external_ref: `r${n}`, tags }),
  );
  await db.run(`
    insert into erasures (before, project_hash, reference_hash, tag_hash)
    select now(), text_hash('shop'), case when n % 2 = 0 then text_hash(n::text) end, case when n % 2 = 1 then tag_hash('customer', n::text) end
    from generate_series(1, 2000) n`);
  const [{ read }] = await db.transaction(async (tx) => {
    const sofar = "(select seq_tup_read + idx_tup_fetch from pg_stat_xact_user_tables where relname = 'erasures')";
    const [{ before }] = await tx.execute(`select ${sofar} as before`);
    await tx.execute(
      `select obey_tombstones($json$[${batchOf(older).records}]$json$, '[]', '${older[0].record.request_id}')`,
    );
    return tx.execute(`select (${sofar} - ${before})::int as read`);
  });
  expect(read).toBeLessThan(10);
});

test("an erasure that is repeated leaves one tombstone, which reaches as far as the widest", async () => {
  const daysAgo = (days) => new Date(Date.now() - days * DAY).toISOString();
  for (const days of [5, 4, 3]) await erase(db, { before: daysAgo(days) });
  expect(await db.count("erasures")).toBe(1);
  await erase(db, { before: daysAgo(9) });
  expect(await write(db, secretCall({ at: Date.now() - 3.5 * DAY }))).toBe(0);
});

test("erasure and retention work on ten years of weeks", async () => {
  const weeks = Array.from({ length: 520 }, (_, n) => Date.now() - (n + 1) * 7 * DAY);
  await write(
    db,
    weeks.map((at, n) => (n % 2 ? secretCall({ at }) : call([[FRAUD, [1]]], { at }))),
  );
  expect(await db.count("partitions")).toBeGreaterThan(30);

  expect(await erase(db, { externalRef: "SECRET-ref" })).toMatchObject({ calls: 260, decisions: 520 });
  await runUpkeep(db, { retentionDays: 30 });
  expect(await db.count("partitions")).toBeLessThan(10);
  expect(await db.count("requests where ts < now() - interval '37 days'")).toBe(0);
  await expectSummariesRight(db);
});
