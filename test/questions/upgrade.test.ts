import { expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../../src/store/connection/open.js";
import { migrate } from "../../src/store/schema/migrate.js";
import { batchOf, call, noul } from "../sql/calls.js";
import { createDatabase, hasPostgres, query } from "../support/postgres.js";
import { releaseScript } from "../upgrade/release.js";

test.runIf(hasPostgres)("what 0.1.0 stored is pooled, and its labels go back to their decisions", async () => {
  const start = Date.now() - 60_000;
  const calls = Array.from({ length: 30 }, (_, index) =>
    call(
      [noul("urgent"), noul("rerank", `Is ${index} relevant?`), noul("item_0"), noul("item_1")].map((one) => [
        one,
        [0.9],
      ]),
      { at: start + 1000 * index, external_ref: "ticket" },
    ),
  );
  const { records, definitions } = batchOf(calls);
  const observed_at = new Date(start + 500);
  const outcome = {
    index: 0,
    outcome_id: "o",
    content_hash: "",
    external_ref: "ticket",
    question: "urgent",
    label: true,
  };
  const { url, drop } = await createDatabase();
  const database = openDatabase({ databaseUrl: url });
  onTestFinished(() => database.close().then(drop));
  const labelled = "select decision_id from decilog.answers where project = 'shop' and outcome is not null";
  const before = await query(
    url,
    releaseScript(),
    `select decilog.ensure_week(to_timestamp(${start / 1000})), decilog.ensure_week(to_timestamp(${start / 1000 + 30}));
    select decilog.write_batch('[${records}]', '[${definitions}]');
    select decilog.store_outcomes('shop', '${JSON.stringify([{ ...outcome, observed_at }])}')`,
    labelled,
  );
  expect([...before]).toEqual([{ decision_id: calls[29].id() }]);

  await migrate(database);
  expect([...(await query(url, labelled))]).toEqual([{ decision_id: calls[0].id() }]);
  const totals =
    "select question_name || ' ' || decisions as row from decilog.question_totals(projects => '{shop}') order by 1";
  expect((await query(url, totals)).map(({ row }) => row)).toEqual(["item_* 60", "rerank 30", "urgent 30"]);
});
