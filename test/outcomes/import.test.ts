import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { projectOf } from "../../src/cli/outcomes/command.js";
import { importOutcomes } from "../../src/cli/outcomes/import.js";
import { csvLines } from "../../src/cli/output/csv.js";
import { resolveConfig } from "../../src/config/resolve.js";
import { identify } from "../../src/record/definition.js";
import { call, choice, noul, score, write } from "../sql/calls.js";
import { runCli, tempFolder } from "../support/decilog.js";
import { hasPostgres, openTestDatabase } from "../support/postgres.js";

const folder = tempFolder();
const answers = [
  [noul("urgent"), [0.9]],
  [choice("team", ["billing", "yes", "1", "café"]), [1, 0, 0, 0]],
  [score("mood", 3), [1, 0, 0]],
];

let database;
beforeAll(async () => {
  database = await openTestDatabase(hasPostgres ? "postgres" : "embedded");
});
afterAll(async () => {
  await database.close();
  rmSync(folder, { recursive: true });
});

let projects = 0;
/** A project of its own, in which the references a, b and c have been asked the three questions. */
async function newProject(asked = answers, references = ["a", "b", "c"]) {
  const project = `p${projects++}`;
  const calls = references.map((external_ref) => call(asked, { project, external_ref }));
  await write(database, calls);
  const save = (contents, name = "labels.csv") => {
    writeFileSync(join(folder, project + name), contents);
    return join(folder, project + name);
  };
  return {
    calls,
    async load(contents, { name, ...options } = {}) {
      const total = { stored: 0, duplicates: 0, unmatched: 0, rejected: [] };
      for await (const batch of importOutcomes(database, save(contents, name), { project, ...options })) {
        for (const count of ["stored", "duplicates"]) total[count] += batch[count];
        total.unmatched += batch.unmatched.length;
        total.rejected.push(...batch.rejected.map(({ line, problem }) => `${line}: ${problem}`));
      }
      return total;
    },
    async labels() {
      const query = `select external_ref || ' ' || question_name || ' ' || outcome as label from answers
        where project = '${project}' and outcome is not null order by 1`;
      return (await database.transaction((tx) => tx.execute(query))).map(({ label }) => label);
    },
    cli: (args, input) =>
      runCli([...args, "--project", project, "--data-dir", database.dataDir], {
        env: { DATABASE_URL: database.url },
        input,
      }),
  };
}

const HEADER = "external_ref,question,label";
const CLEAN = `${HEADER},observed_at\na,urgent,true,2026-11-03\nb,urgent,false,\na,team,café,\nc,mood,2,\n`;
const LABELS = ["a team café", "a urgent true", "b urgent false", "c mood 2"];

test.each([
  ["a BOM, semicolons and CRLF", `\uFEFF${CLEAN.replaceAll(",", ";").replaceAll("\n", "\r\n")}`],
  ["tabs and bare CR", CLEAN.replaceAll(",", "\t").replaceAll("\n", "\r")],
  ["headers as words", CLEAN.replace(`${HEADER},observed_at`, "External Ref,QUESTION, Label ,observedAt")],
  ["a title and blank rows", `sep=,\nLabels, "November\n\n${CLEAN.replaceAll("\nb", "\n,,,\n  \nb")}`],
  ["TRUE and No", CLEAN.replace("true", "TRUE").replace("false", "No")],
  ["1, 0 and 2.0", CLEAN.replace("true", "1").replace("false", "0").replace("mood,2", "mood,2.0")],
  [
    "a level's name, and an option in another case and composition",
    CLEAN.replace("mood,2", "mood,Level 2").replace("café", "CAFE\u0301"),
  ],
  ["quotes after spaces", CLEAN.replace("a,team,café,", 'a, "team", "café"')],
  [
    "a column of notes over several lines",
    CLEAN.replaceAll("\n", ',"one,\n""two""\nthree"\n').replace(/,"one.*?three"/s, ",notes"),
  ],
  ["a date with a month's name", CLEAN.replace("2026-11-03", "3 Nov 2026")],
])("a file with %s is the clean file", async (_what, contents) => {
  const { load, labels } = await newProject();
  expect(await load(contents)).toEqual({ stored: 4, duplicates: 0, unmatched: 0, rejected: [] });
  expect(await labels()).toEqual(LABELS);
  expect(await load(CLEAN)).toMatchObject({ stored: 0, duplicates: 4 });
});

test("yes and 1 are read by the type of their question", async () => {
  const { load, labels } = await newProject();
  await load(`${HEADER}\na,urgent,yes\na,team,yes\nb,urgent,1\nb,team,1\nb,mood,1`);
  expect(await labels()).toEqual(["a team yes", "a urgent true", "b mood 1", "b team 1", "b urgent true"]);
});

test("before its question is recorded, yes needs --type", async () => {
  const { load } = await newProject();
  const contents = `${HEADER}\nz,new,yes\nz,newer,TRUE\nz,urgent,yes`;
  expect(await load(contents)).toMatchObject({
    stored: 2,
    unmatched: 2,
    rejected: [expect.stringMatching(/^2: .*--type/)],
  });
  expect(await load(contents, { type: "noul" })).toMatchObject({ stored: 1, duplicates: 2, rejected: [] });
});

test("where levels are called 1 to 3, a 1 needs --type", async () => {
  const levels = ["1", "2", "3"].map((description) => ({ label: null, description }));
  const { questionId: id, json } = identify({ schema: "question/1", type: "score", instructions: "Stars?", levels });
  const stars = { id, name: "stars", type: "score", line: `{"question_id":"${id}","definition":${json}}` };
  const { load, labels } = await newProject([[stars, [1, 0, 0]]]);
  expect((await load(`${HEADER}\na,stars,1`)).rejected).toEqual([expect.stringContaining("also the name of level 0")]);
  await load(`${HEADER}\na,stars,1`, { type: "score" });
  expect(await labels()).toEqual(["a stars 1"]);
});

test("each bad row is named by its line and cause, and the others are stored", async () => {
  const { load, labels } = await newProject();
  const rows = [
    'a,urgent,true,,"two\nlines"',
    "b,urgent,true,01/02/2026",
    "b,team,sales",
    "b,mood",
    "c,team,billing,,one, two",
    'c,team,"bil"ling"',
    "1.23E+11,urgent,true",
    "c,team,caf\xe9",
    "c,mood,1",
  ];
  const { rejected } = await load(Buffer.from(`${HEADER},observed_at,notes\n${rows.join("\n")}`, "latin1"));
  const causes = [
    /^4: .*--date-order/,
    /^5: .*billing/,
    /^6: .*label/,
    /^7: more cells/,
    /^8: a quote/,
    /^9: .*rounded/,
    /^10: .*UTF-8/,
  ];
  expect(rejected).toEqual(causes.map((cause) => expect.stringMatching(cause)));
  expect(await labels()).toEqual(["a urgent true", "c mood 1"]);
});

test.each([
  ["an empty file", "", "the file is empty"],
  ["no label column", "external_ref,question\na,urgent", "found no header"],
  ["UTF-16", Buffer.from(`\uFEFF${CLEAN}`, "utf16le"), "UTF-8"],
  ["two label columns", `${HEADER},Label\n`, "line 1: the header has two label columns"],
  ["an unclosed quote", `${HEADER}\na,urgent,"true\nb,urgent,true`, "line 2: a quote is never closed"],
  ["an array cut short", '[\n{"label": true},\n', "line 3: the array is never closed"],
  ["an object cut short", '[\n{"label": true},\n{"label": "}', "line 3: this object is never closed"],
  ["an .xlsx under any name", Buffer.from("504b03041400060008", "hex"), ".xlsx"],
  ["an .xls", Buffer.from("d0cf11e0a1b11ae1", "hex"), "(.xls)"],
  ["an endless line", "x".repeat(2_000_000), "line 1 is over"],
])("%s stops the import with its cause", async (_what, contents, cause) => {
  await expect((await newProject()).load(contents)).rejects.toThrow(cause);
});

test("JSON Lines keep their types and their line numbers", async () => {
  const { load, labels, calls } = await newProject();
  const lines = [
    JSON.stringify({
      decision_id: calls[0].id(0),
      label: false,
      source: "one\u2028line",
      observed_at: "2026-11-03 10:00+0100",
    }),
    "",
    '{"external_ref": "b", "question": "urgent", "label": "yes"}',
    '{"external_ref": "b",',
    '{"external_ref": 1001, "question": "urgent", "label": true}',
  ];
  const { rejected } = await load(lines.join("\n"), { name: "labels.jsonl" });
  expect(rejected).toEqual([expect.stringMatching(/^3: /), expect.stringMatching(/^4: not valid JSON/)]);
  expect(await labels()).toEqual(["a urgent false"]);
});

const ITEMS = [
  { external_ref: "a", question: "urgent", label: true, observed_at: "2026-11-03", notes: ['"]},\\', { a: [] }] },
  { external_ref: "b", question: "urgent", label: "False", observed_at: "", source: "" },
  { external_ref: "a", question: "team", label: "café" },
  { external_ref: "c", question: "mood", label: "2" },
];

test.each([
  ["an array on one line", JSON.stringify(ITEMS)],
  ["an indented array with a BOM and CRLF", `\uFEFF${JSON.stringify(ITEMS, null, 2).replaceAll("\n", "\r\n")}`],
  ["the API's body", JSON.stringify({ outcomes: ITEMS }, null, 2)],
  ["indented objects", ITEMS.map((item) => JSON.stringify(item, null, 2)).join("\n")],
  ["lines", ITEMS.map((item) => JSON.stringify(item)).join("\n")],
  ["an array of many reads", JSON.stringify(ITEMS.map((item) => ({ pad: '\\"}é'.repeat(100_001), ...item })))],
])("JSON as %s is the clean file", async (_what, contents) => {
  const { load, labels } = await newProject();
  expect(await load(contents, { name: "labels.txt" })).toEqual({
    stored: 4,
    duplicates: 0,
    unmatched: 0,
    rejected: [],
  });
  expect(await labels()).toEqual(LABELS);
  expect(await load(CLEAN)).toMatchObject({ stored: 0, duplicates: 4 });
});

test("in JSON, an id may be a number, and a level may be text before its question is recorded", async () => {
  const { load } = await newProject();
  await load(JSON.stringify({ external_ref: 7, question: "new", label: "1", outcome_id: 5 }));
  const stored = await database.transaction((tx) =>
    tx.execute("select external_ref, label from outcomes where outcome_id = '5'"),
  );
  expect([...stored]).toEqual([{ external_ref: "7", label: 1 }]);
});

test("with several projects and no keys, labels go where the calls do", () => {
  expect(projectOf({ ...resolveConfig({ projects: { shop: {}, blog: {} } }), file: "decilog.yaml" })).toBe("default");
});

test("a bad item of an array is named by its line", async () => {
  const { rejected } = await (await newProject()).load(JSON.stringify([ITEMS[3], 7, { label: true }], null, 1));
  expect(rejected).toEqual(["7: expected a JSON object", expect.stringMatching(/^8: .*needs a decision_id/)]);
});

test("references and options that look like formulas come back from decilog's own CSV", async () => {
  const references = ["+4915112345678", "-a", "@bob", "=1+1", "'+quoted", "'plain", "-5", " +x"];
  const { load, labels } = await newProject([[choice("vote", ["+1", "-1"]), [1, 0]]], references);
  const rows = references.map((external_ref) => ({ external_ref, question: "vote", label: "+1" }));
  expect(await load(csvLines(rows, HEADER.split(",")))).toMatchObject({ stored: 8, unmatched: 0 });
  expect((await labels()).sort()).toEqual(references.map((reference) => `${reference} vote +1`).sort());
});

test("in a file too, true, false, true ends as true, and loading it again changes nothing", async () => {
  const { load, labels } = await newProject();
  const contents = `${HEADER}\na,urgent,true\na,urgent,false\na,urgent,true`;
  expect(await load(contents)).toMatchObject({ stored: 3 });
  expect(await load(contents)).toMatchObject({ stored: 0, duplicates: 3 });
  expect(await labels()).toEqual(["a urgent true"]);
});

test("a name matches however its accents are composed, and tells apart two names of one wording", async () => {
  const [asked, twin] = [noul("cafe\u0301", "Same?"), noul("thé", "Same?")];
  const { load, labels } = await newProject([
    [asked, [1]],
    [twin, [1]],
  ]);
  await load(`external_ref,question_id,question_name,label\na,${asked.id},café,yes\nb,${twin.id},the\u0301,no`);
  expect(await labels()).toEqual(["a cafe\u0301 true", "b thé false"]);
});

test("the command marks a half-filled sample as random, and passes over its blank rows", async () => {
  const { cli, calls } = await newProject();
  const sample = `decision_id,external_ref,link,label\n${calls[0].id()},a,,yes\n${calls[1].id()},b,,\n`;
  expect(await cli(["outcomes", "import", "-", "--source", "random"], sample)).toMatchObject({
    code: 0,
    stdout: "1 stored, 0 duplicates, 0 rejected\n",
    stderr: expect.stringContaining("Passed over 1"),
  });
  const query = `select is_random from labels where decision_id = '${calls[0].id()}'`;
  expect([...(await database.transaction((tx) => tx.execute(query)))]).toEqual([{ is_random: true }]);
});

test("the last of many rows wins, across batches", async () => {
  const { load, labels } = await newProject();
  const rows = Array.from({ length: 2500 }, (_, index) => `a,mood,${index === 2499 ? 2 : index % 2},row ${index}\r\n`);
  expect(await load(`${HEADER},source\r\n${rows.join("")}a,mood,9`)).toMatchObject({
    stored: 2500,
    rejected: [expect.stringMatching(/^2502: /)],
  });
  expect(await labels()).toEqual(["a mood 2"]);
});

test("the command takes an export with a label column added, and fails on a bad row", async () => {
  const { cli, labels } = await newProject();
  const lines = (await cli(["export", "--csv", "--question", "urgent"])).stdout.trimEnd().split("\n");
  const labelled = lines.map((line, index) => `${line},${["label", "yes", "no", "\x1b[31mmaybe"][index]}`).join("\n");
  const { code, stdout, stderr } = await cli(["outcomes", "import", "-"], labelled);
  expect({ code, stdout }).toEqual({ code: 1, stdout: "2 stored, 0 duplicates, 1 rejected\n" });
  expect(stderr).toMatch(/^line 4: [ -~]+\n$/);
  expect(await labels()).toHaveLength(2);
});

test("the command names a misspelt question once", async () => {
  const { cli } = await newProject();
  const { code, stderr } = await cli(["outcomes", "import", "-"], `${HEADER}\na,Urgent,true\nb,Urgent,true`);
  expect(code).toBe(0);
  expect(stderr).toMatch(
    /^line 2: .*no question called "Urgent".*\nNo decision is recorded yet for 2 of them, the first on line 2/,
  );
});
