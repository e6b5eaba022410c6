import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { useDatabase } from "../sql/databases.js";
import { runCli, startDecilog } from "../support/decilog.js";
import { hasPostgres } from "../support/postgres.js";
import { ANSWER, ASK, startScriptedUpstream } from "../support/wire.js";
import { analyze, expectNoSecrets } from "./secrets.js";

describe.skipIf(!hasPostgres)("decilog delete, beside a running proxy", () => {
  const db = useDatabase("postgres", { keep: true });
  let upstream;
  let decilog;
  /** With no config file, as from an administrator's own machine. */
  const erase = (...args) => runCli(["delete", ...args, "--yes", ...db.cliFlags()]);

  async function ask(headers, body = ASK) {
    const reply = await fetch(`${decilog.url}/own/v1/systemone`, { method: "POST", headers, body });
    expect(await reply.text()).toBe(ANSWER);
    const id = reply.headers.get("x-trimset-decision-id");
    await expect.poll(() => db.count(`decisions where decision_id = '${id}'`)).toBe(1);
    await analyze(db);
  }

  async function expectGoneEverywhere() {
    await expectNoSecrets(db);
    const files = () =>
      readdirSync(decilog.dataDir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    await expect
      .poll(() =>
        files()
          .map(({ parentPath, name }) => readFileSync(join(parentPath, name), "utf8"))
          .join(),
      )
      .not.toContain("SECRET");
    expect(decilog.output() + (await decilog.metrics())).not.toContain("SECRET-");
  }

  beforeAll(async () => {
    upstream = await startScriptedUpstream();
    const config = {
      upstreams: { own: { url: upstream.url, format: "systemone" } },
      projects: { shop: { keep_tags: ["team"] } },
    };
    decilog = await startDecilog({ config, databaseUrl: db.cliFlags().at(-1) });
  });
  afterAll(() => Promise.all([decilog.stop(), upstream.close()]));

  test("erases a tag by the text that was sent, and keeps what the proxy's config keeps", async () => {
    await ask({
      "x-trimset-tags": "team=support, email=SECRET-bob+shop@example.com",
      "x-trimset-external-ref": "SECRET-ref",
    });
    expect(await erase("--tag", "email=SECRET-bob+shop@example.com")).toMatchObject({
      code: 0,
      stdout: "Erased 1 call with 1 decision. Their tokens and cost stay in the totals.\n",
    });
    await expectGoneEverywhere();
    expect(await db.column("select tags from requests where tags_erased")).toEqual([{ team: "support" }]);
  });

  test("erases a name in a wording, however its accents were typed", async () => {
    await ask({}, ASK.replace("Is it urgent?", "Is SECRET-Zoë waiting?"));
    expect(await erase("--containing", "SECRET-Zoë".normalize("NFD"))).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("Erased 1 decision in 1 call."),
    });
    await expectGoneEverywhere();
  });

  test("refuses a text of only spaces, which would match nearly every wording", async () => {
    expect(await erase("--containing", " ")).toMatchObject({ code: 1, stderr: expect.stringContaining("It is empty") });
  });
});
