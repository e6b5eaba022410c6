import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { hashKey } from "../../src/access/keys.js";
import { NO_DATABASE, startDecilog, tempFolder } from "../support/decilog.js";
import { answering, call, startScriptedUpstream } from "../support/wire.js";

const MARKER = "PLANTED";
const KEY = `${MARKER}-key`;
const WORDING = "Is the wording kept?";

function filesUnder(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map((file) => readFileSync(join(file.parentPath, file.name)));
}

test("no state, image, chat text, credential or key reaches the spool, database, logs, metrics or an error", async () => {
  const upstream = await startScriptedUpstream();
  const dataDir = tempFolder();
  onTestFinished(() => {
    upstream.close();
    rmSync(dataDir, { recursive: true });
  });
  const { url } = upstream;
  const config = {
    log_level: "debug",
    upstreams: {
      up: { url, format: "systemone", api_key: `${MARKER}-house` },
      talk: { url, format: "chat" },
      down: { url: "http://127.0.0.1:1", format: "systemone" },
    },
    keys: [{ name: "app", scopes: ["proxy", "write", "metrics"], sha256: hashKey(KEY) }],
  };
  const env = { DECILOG_SECRET: `${MARKER}-secret` };
  const databaseUrl = NO_DATABASE.replace("nobody", `nobody:${MARKER}`);
  const spooling = await startDecilog({ config: { ...config, shutdown: { drain_s: 0 } }, env, dataDir, databaseUrl });

  const instructions = [WORDING, `data:image/png;base64,${MARKER}`];
  const ask = { state: { note: MARKER }, images: [MARKER], questions: { q: { type: "noul", instructions } } };
  const answers = { q: { type: "noul", noul: 1, why: MARKER } };
  const answered = upstream.on(answering(JSON.stringify({ answers, echo: MARKER })));
  const chatted = upstream.on(answering(JSON.stringify({ choices: [{ message: { content: MARKER } }] })));
  const part = (name, text) => `--b\r\nContent-Disposition: form-data; ${name}\r\n\r\n${text}\r\n`;
  const form = `${part('name="request"', JSON.stringify(ask))}${part(`name="i"; filename="${MARKER}"`, MARKER)}--b--`;
  const send = (path, body, headers = {}, base = spooling.url) =>
    call(base, `${path}?key=${MARKER}`, {
      body: typeof body === "string" ? body : JSON.stringify(body),
      headers: { authorization: `Bearer ${KEY}`, cookie: MARKER, ...headers },
    });
  const multipart = { "content-type": "multipart/form-data; boundary=b" };
  await send(`/p/${KEY}/up${answered}`, ask);
  await send(`/up${answered}`, form, { ...multipart, "x-trimset-key": KEY });
  await send(`/p/${KEY}/talk${chatted}`, { messages: [{ content: MARKER }] });
  await send(
    "/v1/exchanges",
    { format: "systemone", request: ask, response: answers, model: "r@1" },
    {},
    spooling.adminUrl,
  );
  await send(`/p/${KEY}/up/x`, `{"state":${MARKER}`);
  await send(`/p/${KEY}/up/x`, form.slice(0, -9), multipart);
  await send(`/p/${KEY}/up${upstream.on(answering(`{${MARKER}`))}`, ask);
  await send(`/p/${KEY}/up${upstream.on(answering(JSON.stringify({ detail: MARKER }), {}, 422))}`, ask);
  const errors = await Promise.all([
    send(`/p/${KEY}/down/x`, ask),
    send(`/p/${KEY}/nowhere`, ask),
    send(`/p/${KEY}-wrong/up`, ask),
    send(`/p/${KEY}/up/x`, ask, {}, spooling.adminUrl),
    send("/v1/exchanges", `{"request":${MARKER}`, {}, spooling.adminUrl),
  ]);
  expect(errors.map(({ status }) => status)).toEqual([502, 404, 401, 404, 400]);
  const metrics = await spooling.metrics(KEY);
  await spooling.stop();
  const spool = Buffer.concat(filesUnder(dataDir)).toString();

  const storing = await startDecilog({ config, env, dataDir });
  await expect.poll(() => storing.metric("spool_bytes", {}, KEY)).toBe(0);
  const counts = "select count(*)::int as calls, (select count(*)::int from failures) as failures from requests";
  expect(await storing.sql(counts)).toEqual([{ calls: 7, failures: 2 }]);
  await storing.stop();
  const databaseFiles = filesUnder(dataDir);

  // The wording shows that the search would find what was there.
  expect([spool.includes(WORDING), databaseFiles.some((bytes) => bytes.includes(WORDING))]).toEqual([true, true]);
  expect(databaseFiles.some((bytes) => bytes.includes(MARKER))).toBe(false);
  for (const text of [spool, metrics, spooling.output(), storing.output(), ...errors.map((error) => error.text)]) {
    expect(text).not.toContain(MARKER);
  }
});
