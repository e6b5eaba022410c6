import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Hono } from "hono";
import Papa from "papaparse";
import { afterAll, expect, test } from "vitest";
import { hashKey } from "../../src/access/keys.js";
import { authenticate } from "../../src/api/auth.js";
import { errorReply } from "../../src/api/errors.js";
import { samplesRoutes } from "../../src/api/samples.js";
import { loadConfig } from "../../src/config/load.js";
import { call, choice, FRAUD, noul, write } from "../sql/calls.js";
import { useDatabase } from "../sql/databases.js";
import { runCli, tempFolder } from "../support/decilog.js";
import { balanced, record } from "./world.js";

const db = useDatabase();
const folder = tempFolder();
afterAll(() => rmSync(folder, { recursive: true }));

const config = join(folder, "decilog.yaml");
const key = (name) => `dl_${name.repeat(8)}`;
writeFileSync(
  config,
  JSON.stringify({
    projects: { shop: { link: "https://desk.example/t/{external_ref}" }, bank: {} },
    keys: [
      { name: "writer", sha256: hashKey(key("write")), project: "shop", scopes: ["write"] },
      { name: "reader", sha256: hashKey(key("reads")), project: "shop", scopes: ["read"] },
      { name: "banker", sha256: hashKey(key("banks")), project: "bank", scopes: ["write"] },
    ],
  }),
);
const decilog = (...args) => runCli([...args, "--config", config, ...db.cliFlags()]);

test("sample, a spreadsheet, outcomes import and report", async () => {
  const fields = () => ({ external_ref: '=HYPERLINK("x"),\né' });
  const world = await record(
    db,
    balanced([
      [0.99, 900, 0],
      [0.6, 100, 40],
    ]),
    { fields },
  );
  const before = await decilog("report", "fraud");
  expect(before.stdout).toContain("decilog sample fraud --size 200 --model jev-1.14.0 --project shop");

  const drawn = await decilog("sample", "fraud", "--size", "400");
  expect(drawn.stderr).toBe("Drew 400 decisions of fraud on jev-1.14.0, project shop.\n");
  const { data, meta } = Papa.parse(drawn.stdout, { header: true, skipEmptyLines: true });
  expect(meta.fields).toEqual(["decision_id", "external_ref", "link", "label"]);
  expect(data[0]).toMatchObject({
    external_ref: `'=HYPERLINK("x"),\né`,
    link: "https://desk.example/t/%3DHYPERLINK(%22x%22)%2C%0A%C3%A9",
    label: "",
  });

  const file = join(folder, "sample.csv");
  const filled = data.map((row, index) => ({
    ...row,
    label: index < 390 ? (world.byId.get(row.decision_id).truth ? "TRUE" : "no") : "",
  }));
  writeFileSync(file, `\ufeff${Papa.unparse(filled, { delimiter: ";" })}`);
  expect(await decilog("outcomes", "import", file, "--project", "shop")).toMatchObject({ code: 0 });

  const { stdout } = await decilog("report", "fraud", "--max-error", "2%");
  expect(stdout).toMatch(/Labels +390 received, \d+ of them against the model; 390 random\nAccuracy +9\d\.\d+% \(9/);
  expect(stdout).toContain("use the threshold 0.99, which automates 90% of the decisions");
  expect(stdout).toContain("act on false when noul ≤ 0.01");
  expect(stdout).toMatch(/true class +share +labels +handled rightly +sent to a person +handled wrongly/);
  expect(stdout).toContain(`    gates:\n      fraud:\n        model: jev-1.14.0\n        question_id: ${FRAUD.id}\n`);
});

test("the sample of a family names each member, and comes back as labels", async () => {
  const members = [0, 1].map((number) => [noul(`item_${number}`, `Is item ${number} relevant?`), [0.9]]);
  await write(db, call(members));
  const { stdout } = await decilog("sample", "item_*", "--size", "5");
  const { data } = Papa.parse(stdout, { header: true, skipEmptyLines: true });
  const file = join(folder, "family.csv");
  writeFileSync(file, Papa.unparse(data.map((row) => ({ ...row, label: row.question_name === "item_0" }))));
  await decilog("outcomes", "import", file, "--project", "shop");
  expect(await db.column("select correct from answers order by question_name")).toEqual([true, false]);
});

test("a report has one section for a dynamic question, and one for each wording of another", async () => {
  const at = Date.UTC(2026, 2, 4);
  const options = (index) => [`doc-${index}`, `doc-${index + 1}`];
  await write(
    db,
    Array.from({ length: 300 }, (_, index) => call([[choice("best", options(index)), [0.9, 0.1]]], { at })),
    call([[FRAUD, [0.9]]], { at }),
    call([[noul("fraud", "Is it a scam?"), [0.9]]], { at: Date.UTC(2026, 2, 9) }),
  );
  const [dynamic, reworded] = await Promise.all([decilog("report", "best"), decilog("report", "fraud")]);
  expect(dynamic.stdout).toMatch(/Pooled +300 wordings/);
  expect(dynamic.stdout.split("\n").length).toBeLessThan(25);
  expect(reworded.stdout).toMatch(/Wording +Is it a scam\?\nChanged +instructions changed\nAsked +from 2026-03-09/);
  expect(reworded.stdout).toContain(`decilog sample ${FRAUD.id} `);
});

test("POST /v1/samples keeps to its key's project and scope, and names what is wrong", async () => {
  const world = await record(db, balanced([[0.99, 50, 0]]));
  const settings = await loadConfig({ config }, {});
  const app = new Hono().use(authenticate(() => settings)).route("/", samplesRoutes(db));
  app.onError((error, context) => errorReply(error, context, console));
  const post = async (body, name = "write") => {
    const init = { method: "POST", headers: { authorization: `Bearer ${key(name)}` } };
    const reply = await app.request("/v1/samples", {
      ...init,
      body: typeof body === "string" ? body : JSON.stringify(body),
    });
    return { status: reply.status, ...(await reply.json()) };
  };

  const { decisions } = await post({ question: "fraud", size: 3, max_error: 0.05, model: null });
  const { id, ref } = world.byId.get(decisions[0].decision_id);
  expect(decisions).toHaveLength(3);
  expect(decisions[0]).toEqual({ decision_id: id, external_ref: ref, link: `https://desk.example/t/${ref}` });
  expect(await post({ question: "fraud", size: 3, against: "laya" })).toEqual({ status: 200, decisions: [] });

  expect(await post({ question: "fraud", size: 3 }, "reads")).toMatchObject({ status: 403 });
  expect(await post({ question: "fruad", size: 3 }, "banks")).toMatchObject({
    status: 404,
    error: { message: expect.not.stringContaining("fraud") },
  });
  for (const [body, cause] of [
    ["{", "not JSON"],
    [{ question: "fraud" }, "size must be"],
    [{ question: "fraud", size: 1e6 }, "size must be"],
    [{ question: "fra\0ud", size: 1 }, "question holds"],
    [{ question: "fraud", size: 1, max_error: 5 }, "max_error must be"],
    [{ question: "fraud", size: 1, max_error: { yes: 0.1 } }, '"yes" is not an answer'],
    [{ question: "fraud", size: 1, max_error: 0.1, against: "laya" }, "not both"],
    [{ question: "fraud", size: 1, maxError: 0.1 }, "maxError"],
  ]) {
    expect(await post(body)).toMatchObject({ status: 400, error: { message: expect.stringContaining(cause) } });
  }
});
