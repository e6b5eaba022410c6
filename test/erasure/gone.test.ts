import { describe, expect, test } from "vitest";
import { storeOutcomes } from "../../src/analysis/outcomes/store-outcomes.js";
import { erase } from "../../src/store/erasure/erase.js";
import { allowErasedIdsAgain } from "../../src/store/erasure/erased-ids.js";
import { countMatches } from "../../src/store/erasure/find.js";
import { putAside as refuse } from "../../src/store/set-aside/set-aside.js";
import { batchOf, call, choice, DAY, FRAUD, HOUR, noul, write } from "../sql/calls.js";
import { expectSummariesRight, useDatabase } from "../sql/databases.js";
import { expectNoSecrets, putAside, secretCall, secretFailure, shadowOf } from "./secrets.js";

const db = useDatabase();
const BY_REFERENCE = { externalRef: "SECRET-ref" };
const BY_TAG = { tag: { key: "SECRET-key", value: "SECRET-value" } };
const anHourAgo = () => new Date(Date.now() - HOUR).toISOString();

describe("a tag", () => {
  test.each([
    ["bob+shop@example.com", ["bob shop@example.com", "bob+shop@example.com"]],
    ["K%C3%B6ln", ["Köln"]],
    ["100%", ["100%"]],
    ["Zoë", ["Zoë", "Zoë".normalize("NFD")]],
  ])("given as %s is erased however the header was read", async (value, stored) => {
    const tagged = (email) => secretCall({ tags: { email } });
    await write(db, stored.map(tagged), call([[FRAUD, [1]]], { tags: { email: "bob@example.com" } }));
    const filter = { tag: { key: "email", value } };
    expect(await countMatches(db, filter)).toMatchObject({ calls: stored.length });
    expect(await erase(db, filter)).toMatchObject({ calls: stored.length });
    await write(db, stored.map(tagged));
    await expectNoSecrets(db);
    expect(await db.count("decisions")).toBe(1);
  });

  test("that a trigger keeps is reported, not taken for erased", async ({ onTestFinished }) => {
    await write(db, secretFailure());
    await db.run(`
      create function keep() returns trigger language plpgsql as 'begin return null; end';
      create trigger keep before update on failure_rows for each row execute function keep()`);
    onTestFinished(() => db.run("drop function keep cascade"));
    await expect(erase(db, BY_TAG)).rejects.toThrow(/is still there after it was erased/);
  });
});

describe.each([BY_REFERENCE, BY_TAG, { project: "shop" }])("after erasing by %j", (filter) => {
  test("an outcome that was observed before stores nothing of the item", async () => {
    const [made, other] = [secretCall(), call([[FRAUD, [1]]], { project: "bank" })];
    await write(db, made, other);
    await erase(db, filter);
    const sent = await storeOutcomes(db, "shop", [
      { external_ref: "SECRET-ref", question: "fraud", label: true, observed_at: anHourAgo() },
      { decision_id: made.id(1), external_ref: "SECRET-ref", label: true, source: "SECRET-source" },
    ]);
    expect(sent.rejected).toEqual([]);
    await expectNoSecrets(db);
    expect(await db.count("outcomes")).toBe(0);
  });

  test("a customer who comes back is recorded and labelled", async () => {
    await write(db, secretCall());
    await erase(db, filter);
    const later = Date.now() + 1000;
    await write(db, secretCall({ at: later }));
    const observed_at = new Date(later + 1).toISOString();
    await storeOutcomes(db, "shop", [{ external_ref: "SECRET-ref", question: "fraud", label: true, observed_at }]);
    expect(await db.count("answers where outcome is not null")).toBe(1);
  });

  test("failures, shadows and refused records that waited in a spool bring nothing back", async () => {
    const [made, refused] = [
      secretCall(),
      batchOf([secretCall({ question_count: "x", tags: { ...secretCall().record.tags, "\0": "\0" } })]),
    ];
    await erase(db, filter);
    await write(db, made, shadowOf(made), secretFailure());
    await refuse(db, refused.records[0], refused.definitions, "22P02");
    await expectNoSecrets(db);
    expect(await db.count("failures")).toBe("project" in filter ? 0 : 1);
    expect(await db.count("shadow_rows")).toBe(0);
  });
});

describe("erasing a project", () => {
  const posted = (fields?) =>
    call([[FRAUD, [1]]], { at: Date.now() - DAY, received_at: new Date(Date.now() + 1).toISOString(), ...fields });

  test("lets a backfill with new ids land, with its labels", async () => {
    await write(db, posted({ external_ref: "r" }));
    await erase(db, { project: "shop" });
    expect(await write(db, posted({ external_ref: "r" }))).toBe(1);
    await storeOutcomes(db, "shop", [{ external_ref: "r", question: "fraud", label: true, observed_at: anHourAgo() }]);
    expect(await db.column("select outcome from answers")).toEqual(["true"]);

    await erase(db, BY_REFERENCE);
    expect(await db.count("answers")).toBe(1);
  });

  test("keeps out a retry of an erased id, until it is loaded again on purpose", async () => {
    const first = posted();
    await write(db, first);
    await erase(db, { project: "shop" });
    const again = posted({ request_id: first.record.request_id });
    expect(await write(db, again)).toBe(0);
    await allowErasedIdsAgain(db, [first.record.request_id]);
    expect(await write(db, again)).toBe(1);
  });

  test("does not let a backfill bring back an erased item", async () => {
    await erase(db, BY_REFERENCE);
    await erase(db, { project: "shop" });
    await write(db, posted({ external_ref: "SECRET-ref" }));
    await expectNoSecrets(db);
    expect(await db.count("requests")).toBe(1);
  });
});

describe("containing", () => {
  const NAME = 'SECRET "Zoë"';
  const naming = [
    choice("owner", [`Dr ${NAME}`, "nobody"]),
    noul("owner", `Is ${NAME} the owner?`),
    noul("owner", { context: [{ [NAME]: 1 }] }),
  ];
  const asking = (question, fields?) =>
    secretCall({ external_ref: "r", tags: {}, state_hash: null, upstream_request_id: null, ...fields }, question);

  test("erases those decisions, their wordings and labels, and nothing else of their calls", async () => {
    const calls = [...naming, choice("owner", ["Bob", "nobody"])].map((question) => asking(question));
    await write(db, calls, shadowOf(calls[0]));
    await storeOutcomes(db, "shop", [
      { decision_id: calls[0].id(0), label: `Dr ${NAME}` },
      { decision_id: calls[0].id(1), label: true },
      { external_ref: "not called yet", question: "owner", label: `Dr ${NAME}` },
    ]);
    await putAside(db, asking(naming[0]));
    await putAside(db, asking(FRAUD));
    const requests = await db.rows("select * from requests order by request_id");

    expect(await countMatches(db, { containing: NAME })).toEqual({ calls: 3, decisions: 3 });
    expect(await erase(db, { containing: NAME })).toEqual({ calls: 3, decisions: 3, setAside: 1 });
    await expectNoSecrets(db);
    expect(await db.rows("select * from requests order by request_id")).toEqual(requests);
    expect(await Promise.all(["decisions", "outcomes", "shadow_answers", "set_aside"].map(db.count))).toEqual([
      5, 1, 1, 1,
    ]);
    await expectSummariesRight(db);
  });

  test("reaches calls that waited in a spool and labels that come late, but not later calls", async () => {
    await erase(db, { containing: NAME });
    expect(
      await write(
        db,
        naming.map((question) => asking(question)),
      ),
    ).toBe(3);
    await storeOutcomes(db, "shop", [
      { external_ref: "x", question: "owner", label: `Dr ${NAME}`, observed_at: anHourAgo() },
    ]);
    await expectNoSecrets(db);
    expect(await db.column("select distinct right(decision_id::text, 4) from decisions")).toEqual(["0002"]);
    expect(await write(db, asking(naming[0], { at: Date.now() + 1000 }))).toBe(2);
  });

  test("takes only those decisions out of a wide call that waited", async () => {
    await erase(db, { containing: NAME });
    const others = Array.from({ length: 20 }, (_, n) => [noul(`"{${n}\\`), n ? [n / 100] : null]);
    const wide = call([...others.slice(0, 5), [naming[1], [1]], ...others.slice(5)], { at: Date.now() - HOUR });
    await write(db, wide);
    await expectNoSecrets(db);
    expect(await db.rows("select decision_id, question_name, probabilities from decisions order by 1")).toEqual(
      others.map(([{ name }, probabilities], n) => ({
        decision_id: wide.id(n < 5 ? n : n + 1),
        question_name: name,
        probabilities,
      })),
    );
  });

  test.each([
    ["ada lovelace", ["Is ADA LOVELACE here?", "«Ada\u00a0Lovelace»", "Ada\n  Lovelace’s"], ["Canada Lovelace"]],
    ["Tom", ["TOM.", "ask tom_2", "Tomato"], ["Is the customer at the bottom?", "TOMATO"]],
    ["éMILE", ["Émile", "ÉMILE", "émile"], ["Emile"]],
    ["Zoë".normalize("NFD"), ["ZOË", "Zoë"], ["Zoe"]],
    ["Лев", ["ЛЕВ", "лев"], ["налево"]],
    ["Strauß", ["STRAUSS"], ["Strau"]],
    ["50%", ["50% off"], ["50 off", "500"]],
    ["_", ["a_b"], ["a b"]],
  ])("%s is found as typed, and as whole words in any case, stored or spooled", async (containing, found, spared) => {
    const calls = () => [...found, ...spared].map((text) => call([[noul("q", text), [1]]], { at: Date.now() - HOUR }));
    await write(db, calls());
    expect(await erase(db, { containing })).toMatchObject({ decisions: found.length });
    expect(await write(db, calls())).toBe(spared.length);
    expect((await db.column("select definition ->> 'instructions' from questions")).sort()).toEqual(spared.sort());
  });

  test("takes a label in another case or normal form", async () => {
    const labels = ["ZOË".normalize("NFD"), "Zoe"];
    await storeOutcomes(
      db,
      "shop",
      labels.map((label) => ({ external_ref: "r", question: "owner", label })),
    );
    await erase(db, { containing: "zoë" });
    expect(await db.column("select label from outcomes")).toEqual(["Zoe"]);
  });

  test("combines with the other conditions", async () => {
    await write(db, asking(naming[0]), asking(naming[0], { project: "bank" }));
    expect(await erase(db, { containing: NAME, project: "bank" })).toMatchObject({ decisions: 1 });
    expect(await db.column("select project from answers where answer like 'Dr %'")).toEqual(["shop"]);
  });

  test.each(["noul", "options", "question/1", "%", "null"])(
    "%s finds nothing in the format's own words",
    async (containing) => {
      await write(
        db,
        naming.map((question) => asking(question)),
      );
      expect(await erase(db, { containing })).toMatchObject({ decisions: 0 });
    },
  );
});
