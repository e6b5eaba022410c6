import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { storeOutcomes } from "../../src/analysis/outcomes/store-outcomes.js";
import { runCli, tempFolder } from "../support/decilog.js";
import { call, FRAUD, noul, write } from "./calls.js";
import { useDatabase } from "./databases.js";

const db = useDatabase();
const folder = tempFolder();
afterAll(() => rmSync(folder, { recursive: true }));

const decilog = (line, options?) => runCli([...line.split(" "), ...db.cliFlags()], options);
const priced = (time, fields?) =>
  call([[FRAUD, [0.97]]], { at: Date.parse(time), input_tokens: 1e6, cost_usd: 2, latency_ms: 40, ...fields });

test.each([
  ["cost --month 2026-13", "Write it as 2026-11"],
  ["cost --month 2026-01 --from 2026-01-05", "cannot be used with"],
  ["cost --from 2026-02-01 --to 2026-01-01", "must be before"],
  ["export --tag customer", "customer=c-17"],
  ["cost --by colour", "tag:team"],
  ["report fraud --max-error 2", "between 0 and 1"],
  ["report fraud --from 01/02/2026", "--from: "],
  ["reprice --overwrite --from 2026-01-01", "needs --from and --to"],
  ["delete --yes", "say what to erase"],
  ["delete --tag customer", "customer=c-17"],
  ["delete --external-ref a --external-ref b", "once"],
  ["delete --project= --before 2026-01-01", "empty"],
])("%s is refused in one line", async (line, cause) => {
  const { code, stderr } = await decilog(line);
  expect([code, stderr.trim().split("\n")]).toEqual([1, [expect.stringContaining(cause)]]);
});

describe("cost", () => {
  const spend = () =>
    write(
      db,
      priced("2026-03-31T21:59:59Z", { tags: { team: "=risk" }, cost_usd: 4e-7 }),
      priced("2026-03-31T22:00:00Z", { tags: { team: "=risk" } }),
      priced("2026-03-10T00:00:00Z"),
      priced("2026-03-11T00:00:00Z", { cost_usd: undefined, model_served: "new" }),
    );

  test("CSV by tag, in a stated zone, with the untagged and the unpriced", async () => {
    await spend();
    expect(
      (await decilog("cost --month 2026-03 --by tag:team --time-zone Europe/Berlin --csv")).stdout.split("\n"),
    ).toEqual([
      "month,time_zone,tag:team,calls,unpriced_calls,input_tokens,output_tokens,cost_usd,unread_calls",
      "2026-03,Europe/Berlin,(untagged),2,1,2000000,,2,0",
      "2026-03,Europe/Berlin,'=risk,1,0,1000000,,0.0000004,0",
      "",
    ]);
  });

  test("a table by model, where no price is not a cost of 0", async () => {
    await spend();
    const { stdout } = await decilog("cost --month 2026-03");
    expect(stdout).toMatch(/^Spend in 2026-03 \(UTC\)/);
    expect(stdout).toMatch(/\nnew +1 +1 +1000000\ntotal +4 +1 +4000000 +\$4\.000000\n/);
    expect(stdout).toContain("leaves out 1 unpriced call.");
  });

  test("several splits at once, by the days and months of a zone", async () => {
    await spend();
    await write(db, priced("2026-03-10T00:00:00Z", { kind: "chat", unread: "cut_reply", cost_usd: 5 }));
    const [months, days] = await Promise.all([
      decilog("cost --by month --by kind --time-zone Europe/Berlin --csv"),
      decilog("cost --by day --by model --from 2026-03-09 --to 2026-03-11 --time-zone America/Los_Angeles"),
    ]);
    expect(months.stdout.split("\n")).toEqual([
      "time_zone,month,kind,calls,unpriced_calls,input_tokens,output_tokens,cost_usd,unread_calls",
      "Europe/Berlin,2026-03,chat,1,0,1000000,,5,1",
      "Europe/Berlin,2026-03,decision,3,1,3000000,,2.0000004,0",
      "Europe/Berlin,2026-04,decision,1,0,1000000,,2,0",
      "",
    ]);
    expect(days.stdout).toMatch(/\n2026-03-09 +jev-1.14.0 +2 +0 +2000000 +\$7\.0+ +1\n2026-03-10 +new +1 +1 /);
    expect(days.stdout).toContain("1 call could not be read in full");
  });
});

describe("report", () => {
  test("keeps wordings and models apart, names a threshold and states its assumption", async () => {
    const at = Date.parse("2026-03-10T00:00:00Z");
    const calls = Array.from({ length: 300 }, (_, index) =>
      call([[FRAUD, [index % 2 ? 0.97 : 0.03]]], { at, cost_usd: 2, latency_ms: 40 }),
    );
    await write(
      db,
      calls,
      priced("2026-03-11T00:00:00Z", { model_served: "next\x1b[2J" }),
      call([[noul("fraud", "Scam?"), [1]]]),
    );
    await storeOutcomes(
      db,
      "shop",
      calls.map((made, index) => ({ decision_id: made.id(), label: index % 2 === 1 })),
    );

    const [text, json] = await Promise.all([
      decilog("report fraud --max-error 2%"),
      decilog(`report ${FRAUD.id} --json --to 2026-03-11`),
    ]);
    expect(text.stdout.match(/^== fraud on /gm)).toHaveLength(3);
    expect(text.stdout).toContain("use the threshold 0.97, which automates 100%");
    expect(text.stdout).toMatch(/needs a sample of about \d{3} random labels/);
    expect(text.stdout).toContain("new decisions resemble these");
    expect(text.stdout).not.toContain("\x1b");
    expect(JSON.parse(json.stdout)).toMatchObject({
      models: [{ decisions: 300, cost_usd: 600, accuracy: 1, latency: { p99_ms: 40 }, thresholds: { length: 20 } }],
      drift: [{ recent_decisions: 300, psi: null }],
    });
  });

  test("says why it found nothing", async () => {
    await write(db, priced("2026-03-10T00:00:00Z"));
    const [typo, filtered] = await Promise.all([decilog("report fruad"), decilog("report fraud --project bank")]);
    expect(typo).toMatchObject({ code: 1, stderr: expect.stringContaining("asked lately: fraud") });
    expect(filtered).toMatchObject({ code: 1, stderr: expect.stringContaining("meets these filters") });
  });
});

test("reprice fills in from the config, and overwrites only after showing the difference", async () => {
  const config = join(folder, "decilog.yaml");
  writeFileSync(config, "projects: { shop: { prices: { jev-1.14.0: { input: 5 } } } }");
  await write(db, priced("2026-03-10T00:00:00Z"), priced("2026-03-11T00:00:00Z", { cost_usd: undefined }));
  await write(db, priced("2026-03-12T00:00:00Z", { cost_usd: undefined, input_tokens: undefined }));
  const costs = () => db.column("select cost_usd from requests order by ts");

  expect((await decilog(`reprice --dry-run --config ${config}`)).stdout).toContain(
    "Would reprice 1 call; 1 still unpriced",
  );
  expect(await costs()).toEqual([2, null, null]);
  await decilog(`reprice --config ${config}`);
  expect(await costs()).toEqual([2, 5, null]);

  const overwrite = `reprice --overwrite --from 2026-03-01 --to 2026-04-01 --config ${config}`;
  expect(await decilog(overwrite)).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/\$2\.0+ +\$5\.0+ +\$3\.0+/),
  });
  expect(await costs()).toEqual([2, 5, null]);
  await decilog(overwrite, { input: "y\n" });
  expect(await costs()).toEqual([5, 5, null]);
});

test("delete shows the count and asks first, unless told yes", async () => {
  await write(
    db,
    ["a", "b", "c=d"].map((name) => priced("2026-03-10T00:00:00Z", { external_ref: name, tags: { user: name } })),
  );
  for (const input of ["", "no\n"]) {
    expect(await decilog("delete --external-ref a", { input })).toMatchObject({
      code: 1,
      stdout: "This matches 1 call with 1 decision.\n",
    });
  }
  expect([await db.count("decisions"), await db.count("erasures")]).toEqual([3, 0]);
  await decilog("delete --external-ref a", { input: "y\n" });
  expect((await decilog("delete --tag user=c=d --yes")).stdout).toContain("Erased 1 call with 1 decision.");
  expect(await db.column("select external_ref from decisions")).toEqual(["b"]);
});

test("every query in the docs finds rows", async () => {
  const item = { external_ref: "rf-1001", state_hash: "00".repeat(32), at: Date.now() - 1000 };
  const wrong = call([[FRAUD, [0.95]]], item);
  await write(db, wrong, call([[FRAUD, [0.1]]], item), call([], { ...item, format: "chat" }));
  await write(db, call([[FRAUD, [0.1]]], { model_served: "next" }));
  await storeOutcomes(db, "shop", [{ decision_id: wrong.id(), label: false }]);
  const docs = readFileSync(new URL("../../docs/sql.md", import.meta.url), "utf8");
  const queries = [...docs.matchAll(/```sql\n(.*?);\n```/gs)].map(([, query]) => query);
  expect(queries.length).toBeGreaterThan(8);
  for (const query of queries) expect(await db.rows(query), query).not.toEqual([]);
});
