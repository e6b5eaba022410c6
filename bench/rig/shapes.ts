// The calls that the benchmarks send. `#` stands for the call's number, so no two have the same state.
import { execFileSync } from "node:child_process";
import { gzipSync } from "node:zlib";
import { seeded } from "../../test/sql/calls.js";

export const NUMBER = "#".repeat(12);
const KIB = 1024;
const range = (count) => Array.from({ length: count }, (_, index) => index);
const byName = (names, make) => Object.fromEntries(names.map((name, index) => [name, make(name, index)]));

const STATE = {
  ticket: `T-${NUMBER}`,
  subject: "Charged twice for one order",
  message: "The same amount left my account on Monday and again on Tuesday. Please send one back before the weekend.",
  amount: 129.5,
};
const TEAMS = { billing: "Payments, invoices and refunds", technical: "Bugs and outages", other: "Anything else" };
const LEVELS = ["Calm and polite", "Somewhat annoyed", "Angry or hostile"];
const THREE = {
  refund: { type: "noul", instructions: "Is the customer asking for a refund?" },
  team: { type: "choice", instructions: "Which team should handle this ticket?", criteria: TEAMS },
  mood: { type: "score", instructions: "How frustrated is the customer?", criteria: LEVELS },
};
const USAGE = { input_tokens: 212, output_tokens: 9 };

/** Probabilities that sum to 1, most of it on a few answers, rounded as a vendor rounds them. */
function spread(count, random, decimals = 2) {
  const weights = range(count).map(() => random() ** (2 * count));
  const total = weights.reduce((a, b) => a + b);
  const steps = weights.map((weight) => Math.floor((weight / total) * 10 ** decimals));
  steps[weights.indexOf(Math.max(...weights))] += 10 ** decimals - steps.reduce((a, b) => a + b);
  return steps.map((step) => step / 10 ** decimals);
}

function shuffled(items, random) {
  const keyed = items.map((item) => [random(), item]);
  return keyed.sort(([a], [b]) => a - b).map(([, item]) => item);
}

function distribution(keys, random, { decimals, anyOrder } = {}) {
  const pairs = spread(keys.length, random, decimals).map((probability, index) => [keys[index], probability]);
  return Object.fromEntries(anyOrder ? shuffled(pairs, random) : pairs);
}

/** `vendor` may give its `decimals`, and say that it lists an answer's probabilities in `anyOrder`. */
function systemone(questions, state = STATE, vendor = {}) {
  const answer = ({ type, criteria }, random) => {
    if (type === "noul") return { type, noul: Number(random().toFixed(vendor.decimals ?? 2)) };
    const keys = type === "score" ? range(criteria.length) : Object.keys(criteria);
    const probabilities = distribution(keys, random, vendor);
    const best = keys.reduce((a, b) => (probabilities[b] > probabilities[a] ? b : a));
    return { type, [type]: best, confidence: probabilities[best], probabilities };
  };
  return {
    upstream: "systemone",
    path: "/v1/systemone",
    rows: Object.keys(questions).length,
    body: () =>
      JSON.stringify({ model: "jev-latest", state: typeof state === "function" ? state() : state, questions }),
    reply: (random) => ({
      model: "jev-1.14.0",
      answers: byName(Object.keys(questions), (name) => answer(questions[name], random)),
      usage: { ...USAGE, input_tokens: USAGE.input_tokens + Math.floor(random() * 100) },
    }),
  };
}

const three = systemone(THREE);
const rule = (name) => ({ type: "noul", instructions: `Does the ticket break ${name} of the handbook?` });
const numbered = (prefix, count) => range(count).map((n) => prefix + n);
const nouls = (count, vendor) => systemone(byName(numbered("rule_", count), rule), STATE, vendor);
const options = (count, vendor) => {
  const criteria = byName(numbered("topic-", count), (name) => `About ${name}`);
  return systemone({ pick: { type: "choice", instructions: "Which?", criteria } }, STATE, vendor);
};
const prose = (bytes) => () => ({ ...STATE, thread: `${STATE.message} Größe "42"\n`.repeat(bytes / 122) });
const records = (bytes) => () => ({
  ...STATE,
  lines: range(Math.floor(bytes / 52)).map((n) => ({ sku: `item-${n}`, price: n / 4, shipped: true })),
});
/** Records as an export gives them: members that come and go, nesting, dates, accents and long decimals. */
const mixedRecords = (bytes) => () => {
  const random = seeded(1);
  const event = (id) => ({
    id,
    at: new Date(1.7e12 + random() * 1e10).toISOString(),
    ...(random() < 0.5 && { note: STATE.message.slice(0, random() * 80) }),
    ...(random() < 0.3 && { customer: { name: "Zoë Müller", tier: Math.floor(random() * 4), email: null } }),
    score: random(),
    labels: numbered("label-", Math.floor(random() * 3)),
  });
  return { ...STATE, events: range(Math.floor(bytes / 140)).map(event) };
};
const CHAT = { model: "big", messages: [{ role: "user", content: `${STATE.ticket}: ${STATE.message}` }] };
const CHAT_USAGE = { prompt_tokens: 212, completion_tokens: 9, total_tokens: 221 };
const part = (disposition, text) => `--edge\r\nContent-Disposition: form-data; ${disposition}\r\n\r\n${text}\r\n`;

/** `isNew`: the first release does not record it. */
export const SHAPES = {
  three,
  openai: {
    upstream: "openai-decisions",
    path: "/v1/decisions",
    rows: 3,
    body: () =>
      JSON.stringify({
        model: "gpt-6-luna",
        input: JSON.stringify(STATE),
        questions: [
          { type: "predicate", name: "refund", instructions: THREE.refund.instructions },
          {
            type: "choice",
            name: "team",
            instructions: THREE.team.instructions,
            choices: Object.entries(TEAMS).map(([value, description]) => ({ value, description })),
          },
          {
            type: "score",
            name: "mood",
            instructions: THREE.mood.instructions,
            levels: LEVELS.map((label) => ({ label })),
          },
        ],
      }),
    reply: (random) => {
      const listed = (values) => spread(3, random).map((probability, index) => ({ value: values[index], probability }));
      const answers = [
        { type: "predicate", name: "refund", probability: spread(2, random)[0] },
        { type: "choice", name: "team", probabilities: listed(Object.keys(TEAMS)) },
        { type: "score", name: "mood", probabilities: listed(range(3)) },
      ];
      return { model: "gpt-6-luna", answers, usage: USAGE };
    },
  },
  iryx: {
    upstream: "iryx",
    path: "/v1/decide",
    rows: 3,
    body: () =>
      JSON.stringify({
        context: STATE,
        decisions: {
          refund: { kind: "check", prompt: THREE.refund.instructions },
          team: { kind: "pick", prompt: THREE.team.instructions, options: TEAMS },
          mood: { kind: "scale", prompt: THREE.mood.instructions, levels: LEVELS },
        },
      }),
    reply: (random) => ({
      model: "iryx-1",
      results: {
        refund: { kind: "check", value: spread(2, random)[0] },
        team: { kind: "pick", spectrum: distribution(Object.keys(TEAMS), random) },
        mood: { kind: "scale", spectrum: distribution(LEVELS, random) },
      },
      usage: { decisions: 3 },
    }),
  },
  reax: {
    ...three,
    upstream: "reax",
    body: () =>
      `{"schema":"reax.request.v2","caller":"shop","request":${three.body()},"signature":"${"ab".repeat(64)}"}`,
    reply: (random) => ({ result: { ...three.reply(random), model_revision: "r1" }, signature: "cd".repeat(64) }),
  },
  chat: {
    upstream: "chat",
    path: "/v1/chat/completions",
    rows: 1,
    body: () =>
      JSON.stringify({
        ...CHAT,
        messages: [{ role: "user", content: three.body().replaceAll('"', "").slice(0, 590) }],
      }),
    reply: () => ({
      id: "chatcmpl-1",
      object: "chat.completion",
      model: "big",
      choices: [{ index: 0, message: { role: "assistant", content: STATE.message }, finish_reason: "stop" }],
      usage: CHAT_USAGE,
    }),
  },
  "1 question": nouls(1),
  "40 questions": nouls(40),
  "400 questions": nouls(400),
  "400 questions to four decimals": nouls(400, { decimals: 4 }),
  "400 questions and a user": {
    ...nouls(400),
    body: () => nouls(400).body().replace(/}$/, `,"user":"${NUMBER}"}`),
  },
  "25 options": options(25),
  "255 options": options(255),
  "255 options in any order": options(255, { anyOrder: true }),
  "new questions each call": systemone(
    byName(Object.keys(THREE), (name) => ({ ...THREE[name], instructions: `${THREE[name].instructions} ${NUMBER}` })),
  ),
  "integer-like keys": systemone({
    3: THREE.refund,
    7: { ...THREE.team, criteria: { 1: "a", 2: "b", 10: "c" } },
    mood: THREE.mood,
  }),
  "10 KiB state": systemone(THREE, prose(10 * KIB)),
  "100 KiB state": systemone(THREE, prose(100 * KIB)),
  "100 KiB of records": systemone(THREE, records(100 * KIB)),
  "100 KiB of mixed records": systemone(THREE, mixedRecords(100 * KIB)),
  "800 KiB state": { ...systemone(THREE, prose(800 * KIB)), connections: 4 },
  "800 KiB of records": { ...systemone(THREE, records(800 * KIB)), connections: 4 },
  "800 KiB of Japanese": {
    ...systemone(THREE, () => `${NUMBER}${"荷物が届きません。返金をお願いします。".repeat(14_000)}`),
    connections: 4,
  },
  "8 MiB state": { ...systemone(THREE, prose(8000 * KIB)), connections: 2 },
  "8 MiB of records": { ...systemone(THREE, records(7000 * KIB)), connections: 2 },
  "30 MiB state": { ...systemone(THREE, prose(30 * KIB * KIB)), connections: 1 },
  "30 MiB image": {
    ...systemone(THREE, () => ({
      ...STATE,
      photo: `data:image/png;base64,${"iVBORw0K".repeat((30 * KIB * KIB) / 8)}`,
    })),
    connections: 1,
  },
  "100 calls of 4 MB at once": { ...systemone(THREE, prose(4e6)), connections: 100, isNew: true },
  "2,048 embeddings": {
    upstream: "chat",
    path: "/v1/embeddings",
    rows: 1,
    connections: 1,
    isNew: true,
    variants: 1,
    body: () => JSON.stringify({ model: "big", input: range(2048).map((n) => `${n}: ${STATE.message}`) }),
    reply: () => ({
      object: "list",
      data: range(2048).map((index) => ({
        index,
        embedding: range(1536).map((n) => Number(Math.sin(index + n).toFixed(9))),
      })),
      model: "big",
      usage: { prompt_tokens: 51_200, total_tokens: 51_200 },
    }),
  },
  "gzip reply": { ...three, replyHeaders: { "Content-Encoding": "gzip" }, encodeReply: gzipSync },
  "zstd request": {
    ...three,
    headers: { "Content-Encoding": "zstd" },
    // The call's number goes in a stored frame, ahead of a frame that is really compressed.
    body: () => {
      const text = systemone(THREE, prose(KIB)).body();
      const cut = text.indexOf(NUMBER) + NUMBER.length;
      const blockHeader = Buffer.alloc(3);
      blockHeader.writeUIntLE((cut << 3) | 1, 0, 3);
      const compressed = execFileSync("zstd", ["-c"], { input: text.slice(cut) });
      return Buffer.concat([
        Buffer.from("28b52ffd0058", "hex"),
        blockHeader,
        Buffer.from(text.slice(0, cut)),
        compressed,
      ]);
    },
  },
  "multipart request": {
    ...three,
    headers: { "Content-Type": "multipart/form-data; boundary=edge" },
    body: () =>
      `${part('name="request"', three.body())}${part('name="a"; filename="a.png"', "x".repeat(20 * KIB))}--edge--\r\n`,
  },
  "key, tags and reference": {
    ...three,
    keyed: true,
    headers: {
      "X-Trimset-Tags": "feature=triage,region=eu-west,plan=pro",
      "X-Trimset-External-Ref": `order-${NUMBER}`,
    },
  },
  "2,000 in flight for 1 s": { ...three, connections: 2000, delayMs: 1000 },
  "1,000 streams of 20 events": {
    upstream: "chat",
    path: "/v1/chat/completions",
    rows: 1,
    connections: 1000,
    body: () => JSON.stringify({ ...CHAT, stream: true }),
    gapMs: 100,
    events: [
      ...range(18).map((n) =>
        JSON.stringify({ id: "chatcmpl-1", model: "big", choices: [{ index: 0, delta: { content: `word${n} ` } }] }),
      ),
      JSON.stringify({ model: "big", choices: [], usage: CHAT_USAGE }),
      "[DONE]",
    ],
  },
};

export function chatAsLargeAs(shape) {
  const chat = JSON.parse(SHAPES.chat.body());
  const missingBytes = Buffer.byteLength(shape.body()) - SHAPES.chat.body().length;
  if (missingBytes > KIB) chat.messages.push({ role: "user", content: prose(missingBytes)().thread });
  return JSON.stringify(chat);
}

/** The path prefix by which the upstream knows a shape. */
export const prefixOf = (shape) => `/s${Object.values(SHAPES).indexOf(shape)}`;
