import { expect, test } from "vitest";
import { call, FRAUD, TEAM, write } from "../sql/calls.js";
import { useDatabase } from "../sql/databases.js";

const db = useDatabase();

test("an audit is stored once, with the thresholds that its gate had", async () => {
  const answers = [
    [TEAM, [0.9, 0.1, 0]],
    [FRAUD, [0.01]],
  ];
  const audited = call(answers, { audits: [[1, 0.97, null, "fraud"]] });
  await write(db, audited, call(answers));
  await write(db, audited);
  expect(await db.rows("select * from draws")).toMatchObject([
    { decision_id: audited.id(1), is_audit: true, scope: "fraud", own_threshold: 0.97, all_threshold: null },
  ]);
});
