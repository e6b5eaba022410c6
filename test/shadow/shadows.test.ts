import { hash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { NO_DATABASE, runCli, startDecilog } from "../support/decilog.js";
import { clearOfMidnight } from "../support/midnight.js";
import { hasPostgres, openTestDatabase, query } from "../support/postgres.js";
import { bodyOf, call, spooled, startScriptedUpstream } from "../support/wire.js";

const STATE = "Mrs Quillfeather was charged twice.";
const ASK = {
  model: "now",
  state: STATE,
  questions: {
    described: { type: "noul", instructions: "Is it late?", criteria: { true: "Over a week" } },
    fraud: { type: "noul", instructions: "Is it fraud?" },
    team: { type: "choice", instructions: "Which team?", criteria: ["billing", "other"] },
  },
};
const APP_HEADERS = { authorization: "Bearer app-secret", "x-api-key": "app-secret", cookie: "app-secret" };
const PRICES = { paid: { input: 1000 }, now: { input: 2000 } };

let upstream;
/** What the upstream was asked, by the model asked for. */
const asked = {};
const hanging = [];

/** The model's name says how it behaves. A call uses 1,000 tokens, so `paid` costs $1. */
async function serve(request, response) {
  const text = (await bodyOf(request)).toString();
  const body = request.headers["content-encoding"] ? ASK : JSON.parse(text);
  asked[body.model] = [...(asked[body.model] ?? []), { url: request.url, headers: request.headers, body }];
  if (body.model === "hangs") return hanging.push(response);
  if (body.model === "dies") return request.socket.destroy();
  if (body.model === "limited") return response.writeHead(429).end("{}");
  const p = body.model === "now" ? 0.9 : 0.2;
  const answers = Array.isArray(body.questions)
    ? body.questions.map(({ type, name, choices }) => ({
        type,
        name,
        probability: p,
        probabilities: choices?.map(({ value }, at) => ({ value, probability: at ? 1 - p : p })).reverse(),
      }))
    : Object.fromEntries(
        Object.entries(body.questions ?? {}).map(([name, { type }]) => [
          name,
          { type, noul: p, probabilities: { billing: p, other: 1 - p } },
        ]),
      );
  response.end(JSON.stringify({ model: `${body.model}-1`, answers, usage: { input_tokens: 1000 } }));
}

/** Each project's key is its name. */
async function startProxy(shadowsByProject, databaseUrl) {
  const url = upstream.url + upstream.on(serve);
  const names = Object.keys(shadowsByProject);
  const of = (format, more?) => ({ url, format, prices: PRICES, ...more });
  const config = {
    shutdown: { drain_s: databaseUrl === NO_DATABASE ? 0 : 10 },
    upstreams: {
      app: of("systemone"),
      shared: of("systemone"),
      other: of("systemone"),
      throttling: of("systemone"),
      gateway: of("vercel"),
      foreign: of("openai-decisions", { api_key: "its-own", projects: names }),
    },
    projects: Object.fromEntries(names.map((name) => [name, { shadows: shadowsByProject[name] }])),
    keys: names.map((name) => ({
      name,
      project: name,
      sha256: hash("sha256", name),
      scopes: ["proxy", "write", "metrics"],
    })),
  };
  const proxy = await startDecilog({ config, databaseUrl });
  return Object.assign(proxy, {
    send: (project, { body = JSON.stringify(ASK), headers = {}, to = "app" } = {}) =>
      call(proxy.url, `/${to}/v1/systemone?key=app-secret`, {
        body,
        headers: { ...APP_HEADERS, "x-trimset-key": project, ...headers },
      }),
    count: async (name, labels) => (await proxy.metric(`${name}_total`, labels, names[0])) ?? 0,
    /** Sends calls one by one, each after the shadow of the last has ended or been skipped. */
    async sendInTurn(project, calls, options?) {
      const ended = async () =>
        (await this.count("shadows", { project })) + (await this.count("shadows_skipped", { project }));
      for (let left = calls, before = await ended(); left > 0; left--) {
        await this.send(project, options);
        await expect.poll(ended, { interval: 10 }).toBe(++before);
      }
    },
  });
}

beforeAll(async () => {
  upstream = await startScriptedUpstream();
});
afterAll(() => upstream.close());

describe("with the database away", () => {
  const shadow = (model, upstream = "other", more = {}) => [{ upstream, model, share: 1, ...more }];
  let proxy;

  beforeAll(async () => {
    proxy = await startProxy(
      {
        translated: shadow("gpt", "foreign"),
        keyless: shadow("local", "other", { questions: ["team"] }),
        own: shadow("newer", "app"),
        gatewayed: shadow("resold", "gateway"),
        sharing: shadow("sibling", "shared"),
        tenth: shadow("tenth", "other", { share: 0.1 }),
        hung: [...shadow("hangs"), ...shadow("beside")],
        dead: shadow("dies"),
        limited: shadow("limited", "throttling"),
        paid: shadow("paid", "other", { max_usd_per_day: 100 }),
      },
      NO_DATABASE,
    );
  });
  afterAll(() => proxy.stop());

  test("another upstream gets the translation and its own key, and nothing of the app's", async () => {
    await proxy.sendInTurn("translated", 1, { headers: { "x-trimset-tags": "team=a", "user-agent": "app-secret" } });
    const [{ url, headers, body }] = asked.gpt;
    expect(url).toMatch(/\/case-\d+\/v1\/decisions$/);
    expect(Object.keys(headers).sort()).toEqual([
      "authorization",
      "connection",
      "content-length",
      "content-type",
      "host",
    ]);
    expect(headers.authorization).toBe("Bearer its-own");
    expect([body.input, body.questions.map(({ name }) => name)]).toEqual([STATE, ["fraud", "team"]]);
    expect(await proxy.count("shadow_questions_skipped", { project: "translated" })).toBe(1);
  });

  test("an upstream with no key gets no credential, and only the listed questions, from a compressed call too", async () => {
    await proxy.sendInTurn("keyless", 1, {
      body: gzipSync(JSON.stringify(ASK)),
      headers: { "content-encoding": "gzip" },
    });
    expect(JSON.stringify(asked.local)).not.toContain("app-secret");
    expect(Object.keys(asked.local[0].body.questions)).toEqual(["team"]);
  });

  test("the app's own upstream gets the app's credential, but no idempotency key", async () => {
    await proxy.sendInTurn("own", 1, { headers: { "idempotency-key": "once" } });
    expect(asked.newer[0]).toMatchObject({ headers: APP_HEADERS, body: { ...ASK, model: "newer" } });
    expect(asked.newer[0].headers).not.toHaveProperty("idempotency-key");
  });

  test("a gateway is asked on its route for systemone, or on the app's own", async () => {
    await proxy.sendInTurn("gatewayed", 1);
    await proxy.sendInTurn("gatewayed", 1, { to: "gateway" });
    expect(asked.resold.map(({ url }) => url.replace(/^\/case-\d+/, ""))).toEqual([
      "/typesafe/v1/systemone",
      "/v1/systemone?key=app-secret",
    ]);
  });

  test("the set share of calls is shadowed", async () => {
    for (let turn = 0; turn < 400; turn++) await proxy.send("tenth");
    // Five standard deviations either side of 40.
    expect(Math.abs(asked.tenth.length - 40)).toBeLessThan(30);
  });

  test("a candidate that hangs holds up no call and no other candidate, and the shadows past its bound are counted", async () => {
    for (let turn = 0; turn < 100; turn++) expect((await proxy.send("hung")).status).toBe(200);
    await expect.poll(() => proxy.count("shadows_skipped", { model: "hangs", reason: "busy" })).toBe(36);
    await expect.poll(() => [hanging.length, asked.beside.length]).toEqual([64, 100]);
    for (const response of hanging.splice(0)) response.destroy();
    await expect.poll(() => proxy.count("shadows", { model: "hangs", result: "failed" })).toBe(64);
  });

  test("a dead candidate is no error of the upstream's", async () => {
    await proxy.sendInTurn("dead", 3);
    expect(await proxy.count("shadows", { project: "dead", result: "failed" })).toBe(3);
    expect(await proxy.count("upstream_errors", { upstream: "other" })).toBe(0);
  });

  test("shadows stop at the first 429, whether they or the app got it", async () => {
    await proxy.sendInTurn("limited", 3);
    expect(await proxy.count("shadows_skipped", { project: "limited", reason: "rate_limited" })).toBe(2);

    await proxy.sendInTurn("sharing", 1, { to: "shared" });
    expect(
      (await proxy.send("sharing", { to: "shared", body: JSON.stringify({ ...ASK, model: "limited" }) })).status,
    ).toBe(429);
    await proxy.sendInTurn("sharing", 2, { to: "shared" });
    expect(asked.sibling).toHaveLength(1);
  });

  test("paid shadows stop, since today's spend cannot be known", async () => {
    await proxy.sendInTurn("paid", 2);
    expect(await proxy.count("shadows_skipped", { project: "paid", reason: "budget_unknown" })).toBe(2);
  });

  test.each([
    ["too_large", { ...ASK, state: "x".repeat(1_100_000) }],
    ["untranslatable", { ...ASK, images: ["aGk="] }],
  ])("a call that is %s is skipped and counted", async (reason, request) => {
    await proxy.sendInTurn("translated", 1, { body: JSON.stringify(request) });
    expect(await proxy.count("shadows_skipped", { project: "translated", reason })).toBe(1);
  });

  test("no state reaches the disk or the log", async () => {
    await proxy.sendInTurn("own", 1);
    expect(spooled(proxy.dataDir).filter(({ shadow_of }) => shadow_of)).not.toEqual([]);
    const files = readdirSync(proxy.dataDir, { recursive: true }).map((name) => join(proxy.dataDir, name));
    const written = files.filter((file) => statSync(file).isFile()).map((file) => readFileSync(file, "utf8"));
    expect(written.join() + proxy.output()).not.toMatch(/Quillfeather|app-secret/);
  });

  test("check says which data will go where", async () => {
    const { stdout } = await runCli(["check", "--config", proxy.configFile]);
    expect(stdout).toMatch(
      /translated: the state and all the questions of 100% .* gpt at foreign \(http:.* api_key of foreign/,
    );
    expect(stdout).toMatch(/keyless: the state and the questions team .* no credential/);
    expect(stdout).toMatch(/paid: .* stop at \$100 a day/);
  });
});

describe.runIf(hasPostgres)("on Postgres", () => {
  const PROJECTS = {
    shop: [
      { upstream: "foreign", model: "gpt", share: 1 },
      { upstream: "other", model: "dies", share: 1 },
    ],
    budgeted: [{ upstream: "other", model: "paid", share: 1, max_usd_per_day: 3.5 }],
    unpriced: [{ upstream: "other", model: "priceless", share: 1, max_usd_per_day: 5 }],
    stopping: [{ upstream: "other", model: "hangs", share: 1 }],
  };
  let database;
  let proxy;
  const rows = (text) => query(database.url, "set search_path = decilog", text);

  beforeAll(async () => {
    database = await openTestDatabase("postgres");
    proxy = await startProxy(PROJECTS, database.url);
  });
  afterAll(async () => {
    await proxy.stop();
    await database.close();
  });

  test("a shadow is on the bill, its answers stand apart, one label serves both, and erasure takes it", async () => {
    const headers = { "x-trimset-external-ref": "ticket-1", "x-trimset-tags": "team=a" };
    const { ids } = await proxy.send("shop", { headers });
    const outcome = { decision_id: ids[1], label: false };
    await call(proxy.adminUrl, "/v1/outcomes", {
      body: JSON.stringify(outcome),
      headers: { "content-type": "application/json", authorization: "Bearer shop" },
    });
    await expect.poll(async () => (await rows("select from shadow_rows")).length).toBe(5);
    expect(
      await rows(
        "select decision_id, model_served, probabilities, answer, probability, correct from shadow_answers order by 1",
      ),
    ).toEqual([
      {
        decision_id: ids[1],
        model_served: "gpt-1",
        probabilities: [0.2],
        answer: "false",
        probability: 0.8,
        correct: true,
      },
      {
        decision_id: ids[2],
        model_served: "gpt-1",
        probabilities: [0.2, 0.8],
        answer: "other",
        probability: 0.8,
        correct: null,
      },
    ]);
    expect(await rows("select upstream, shadow_of, tags from requests where project = 'shop' order by 1")).toEqual([
      { upstream: "app", shadow_of: null, tags: { team: "a" } },
      { upstream: "foreign", shadow_of: `${ids[0].slice(0, 32)}0000`, tags: { team: "a" } },
    ]);
    expect(await rows("select distinct model_served from decisions")).toEqual([{ model_served: "now-1" }]);
    expect(await rows("select from failures union all select from model_sightings where upstream <> 'app'")).toEqual(
      [],
    );

    const erased = await runCli(["delete", "--external-ref", "ticket-1", "--yes", "--config", proxy.configFile]);
    expect(erased.code, erased.stderr).toBe(0);
    expect(
      await rows("select 1 from shadow_rows union all select 1 from requests where external_ref is not null"),
    ).toEqual([]);
  });

  test("one budget holds for two replicas, and for the next to start", async () => {
    await clearOfMidnight();
    const second = await startProxy(PROJECTS, database.url);
    await proxy.sendInTurn("budgeted", 2);
    await second.sendInTurn("budgeted", 4);
    await second.stop("SIGKILL");
    const third = await startProxy(PROJECTS, database.url);
    await third.sendInTurn("budgeted", 2);
    expect(await third.count("shadows_skipped", { reason: "budget" })).toBe(2);
    await third.stop();
    expect(asked.paid).toHaveLength(4);
  });

  test("a paid candidate whose reply has no cost is not asked again", async () => {
    await clearOfMidnight();
    await Promise.all(Array.from({ length: 10 }, () => proxy.send("unpriced")));
    await expect.poll(() => proxy.count("shadows", { project: "unpriced" })).toBe(1);
    await expect.poll(() => proxy.count("shadows_skipped", { project: "unpriced", reason: "budget_unknown" })).toBe(9);
    await proxy.sendInTurn("unpriced", 1);
    expect(asked.priceless).toHaveLength(1);
  });

  test("a shadow that a shutdown cuts off has its row", async () => {
    const stopping = await startProxy(PROJECTS, database.url);
    await stopping.send("stopping");
    await expect.poll(() => hanging.length).toBe(1);
    expect((await stopping.stop()).code).toBe(0);
    expect(await rows("select unread from requests where project = 'stopping' and shadow_of is not null")).toEqual([
      { unread: "shutdown" },
    ]);
  });
});
