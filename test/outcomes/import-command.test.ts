import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { runCli, tempFolder } from "../support/decilog.js";

const folder = tempFolder();
afterAll(() => rmSync(folder, { recursive: true }));

function cli(settings, args, input?: string) {
  const config = join(folder, "decilog.yaml");
  writeFileSync(config, `data_dir: ./data\n${settings}`);
  return runCli([...args, "--config", config], { input });
}

test("with several projects and no keys, labels go where the calls do", async () => {
  const settings = "projects: { shop: {}, blog: {} }";
  const imported = await cli(settings, ["outcomes", "import", "-"], "external_ref,question,label\na,fraud,true\n");
  expect(imported).toMatchObject({ code: 0 });
  const { stdout } = await cli(settings, ["sql", "--json", "select project from outcomes where external_ref = 'a'"]);
  expect(JSON.parse(stdout)).toEqual([{ project: "default" }]);
});

test("JSON Lines made from a table may have empty cells and numbers for ids", async () => {
  const row = { external_ref: "b", question: "fraud", label: true, observed_at: "", source: "", outcome_id: 5 };
  expect(await cli("", ["outcomes", "import", "-"], JSON.stringify(row))).toMatchObject({ code: 0 });
  const query = "select outcome_id, source from outcomes where external_ref = 'b'";
  expect(JSON.parse((await cli("", ["sql", "--json", query])).stdout)).toEqual([{ outcome_id: "5", source: null }]);
});
