import { randomUUID } from "node:crypto";
import { expect } from "vitest";
import { storeOutcomes } from "../../src/analysis/outcomes/store-outcomes.js";
import { errorCounts, setAside } from "../../src/store/schema/tables.js";
import { call, choice, FRAUD, noul, write } from "../sql/calls.js";

const STATE_HASH = "5ec4e7".padEnd(64, "0");

/** All that says which item a call was about starts with SECRET. */
const secretFields = () => ({
  at: Date.now() - 1000,
  external_ref: "SECRET-ref",
  tags: { "SECRET-key": "SECRET-value" },
  upstream_request_id: "SECRET-upstream",
});

export const secretCall = (fields?, question = noul("SECRET-name", "SECRET-wording")) =>
  call(
    [
      [question, question.type === "noul" ? [0.9] : [0.9, 0.1]],
      [FRAUD, [0.2]],
    ],
    { ...secretFields(), state_hash: STATE_HASH, input_tokens: 70, cost_usd: 2, ...fields },
  );

export const secretFailure = (fields?) =>
  call([], { ...secretFields(), failure_reason: "status", failure_code: 429, retry_after_s: 2, ...fields });

export function shadowOf({ record, at }) {
  const { project, external_ref, tags, decisions } = record;
  const candidate = { model_requested: "laya", model_served: "laya", cost_usd: 0.5 };
  const asked = decisions.map(([position]) => position);
  return call([], { at, project, external_ref, tags, ...candidate, shadow_of: record.request_id, asked, decisions });
}

export const putAside = (db, { record, questions }) =>
  db.transaction((tx) =>
    tx.insert(setAside).values({
      request_id: record.request_id,
      error: "",
      record: JSON.stringify({ ...record, key_name: "\0" }),
      definitions: questions.map(({ line }) => line).join("\n"),
    }),
  );

/** Gives every table that can hold something of a project a row of it. */
export async function fillEveryTable(db, { project = "shop", at = Date.now() - 1000 } = {}) {
  const fields = { project, at };
  const plain = secretCall({ ...fields, actions: [[1, "audit"]], audits: [[1, 0.7, 0.7, "fraud"]] });
  const dynamic = Array.from({ length: 22 }, (_, n) =>
    secretCall(fields, choice("SECRET-item_1", [`SECRET-option ${"x".repeat(n)}`, "none"])),
  );
  await write(
    db,
    plain,
    dynamic,
    secretFailure(fields),
    secretCall({ ...fields, kind: "decision", failure_reason: "in_body" }),
  );
  await write(db, shadowOf(plain));
  await storeOutcomes(db, project, [
    { decision_id: plain.id(1), label: true, source: "SECRET-source", outcome_id: "SECRET-outcome" },
    { external_ref: "SECRET-ref", question: "SECRET-name", label: true },
  ]);
  await putAside(db, secretCall(fields));
  await db.transaction(async (tx) => {
    const count = { count_id: randomUUID(), ts: new Date(at), project, upstream: "mock", reason: "status", code: 429 };
    await tx.insert(errorCounts).values({ ...count, calls: 3 });
  });
  return plain;
}

/** Searches every row of every table, and what ANALYZE has sampled. */
export async function expectNoSecrets(db) {
  const sampled = await db.column(`
    select concat(tablename, '.', attname, most_common_vals, histogram_bounds, most_common_elems)
    from pg_stats where schemaname = 'decilog' and attname <> 'project'`);
  // With its zeros, since a random id may hold the hash's first digits.
  expect([await db.dump(), ...sampled].join("\n").match(/.*(SECRET|5ec4e70{12}).*/g)).toBeNull();
}

const tablesOf = (db) =>
  db.column(`
    select relname from pg_class
    where relnamespace = 'decilog'::regnamespace and relkind in ('r', 'p') and not relispartition order by 1`);

export const analyze = async (db) => db.run(`analyze ${await tablesOf(db)}`);

/** The names of the tables that hold a row, or with `not` those that hold none. */
export async function tablesWithRows(db, not = "") {
  const asked = (await tablesOf(db)).map((table) => `select '${table}' where ${not} exists (select 1 from ${table})`);
  return db.column(asked.join(" union all "));
}
