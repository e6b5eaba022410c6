// More calls of each kind in cases.json, in the same form.

const prices = (price) => ({ format: "chat", prices: { "m-1": price } });
const OWN = prices({ input: 2, cached_input: 0.2, output: 10 });
const CHAT = { model: "m-1", messages: [{ role: "user", content: "Summarise the ticket." }] };
const desk = { type: "choice", instructions: "Which desk?", criteria: { sales: null, returns: null, legal: null } };
const ASK = { model: "m-1", state: "a late parcel", questions: { desk } };
const SHARES = { sales: 0.1, returns: 0.8, legal: 0.1 };
const TOKENS = { prompt_tokens: 1000, completion_tokens: 200 };
const ZEROS = { prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 };
const SSE = { "Content-Type": "text/event-stream" };
const NDJSON = { "Content-Type": "application/x-ndjson" };
const sse = (...events) =>
  events.map((event) => `data: ${event === "[DONE]" ? event : JSON.stringify(event)}\n\n`).join("");
const lines = (...events) => events.map((event) => `${JSON.stringify(event)}\n`).join("");

const chat = (name, reply, row, more = {}) => ({
  name,
  upstream: OWN,
  path: "/v1/chat/completions",
  request: CHAT,
  reply: typeof reply === "string" ? reply : { model: "m-1", choices: [], ...reply },
  row,
  ...more,
});
const streamed = (name, events, row, more = {}) => chat(name, sse(...events), row, { reply_headers: SSE, ...more });
const listed = (name, preset, model, reply, cost_usd, more = {}) =>
  chat(name, { model, ...reply }, { cost_usd }, { upstream: { preset }, request: { ...CHAT, model }, ...more });
const answered = (answer, rest = {}) => ({
  model: "m-1",
  answers: { desk: { type: "choice", probabilities: SHARES, ...answer } },
  usage: { input_tokens: 1000 },
  ...rest,
});
const decision = (name, reply, answers, more = {}) => ({
  name,
  upstream: OWN,
  path: "/v1/systemone",
  request: ASK,
  reply,
  row: { kind: "decision", cost_usd: 0.002, question_count: 1, ...more.row },
  answers,
  ...Object.fromEntries(Object.entries(more).filter(([key]) => key !== "row")),
});
const shares = (sales, returns, legal, choice) => answered({ probabilities: { sales, returns, legal }, choice });
const opening = {
  type: "message_start",
  message: { model: "m-1", content: [], usage: { input_tokens: 1000, output_tokens: 1 } },
};
const response = (usage, rest = {}) => ({ object: "response", model: "m-1", output: [], usage, ...rest });
const RESPONSES = { path: "/v1/responses", request: { model: "m-1", input: "Summarise." } };
const searched = (type) => ({ type: "web_search_call", action: { type } });

const kinds = [
  streamed(
    "a Responses stream",
    [
      { type: "response.created", response: response(null, { service_tier: "auto" }) },
      { type: "response.output_text.delta", delta: 'a "usage": {' },
      { type: "response.incomplete", response: response({ input_tokens: 1000, output_tokens: 200 }) },
    ],
    { kind: "chat", format: "chat", cost_usd: 0.004, unread: null },
    RESPONSES,
  ),
  chat(
    "a background response",
    JSON.stringify(response(null, { status: "queued" })),
    { kind: "chat", cost_usd: null, unread: null },
    RESPONSES,
  ),
  chat(
    "Ollama's generate, which leaves out a count of zero",
    JSON.stringify({ model: "m-1", response: "", done: true, eval_count: 100 }),
    { kind: "chat", input_tokens: 0, cost_usd: 0.001 },
    { path: "/api/generate", request: { model: "m-1", prompt: "Go." } },
  ),
  chat(
    "Ollama's embed",
    JSON.stringify({ model: "m-1", embeddings: [[1]], prompt_eval_count: 500 }),
    { kind: "embedding", cost_usd: 0.001 },
    { path: "/api/embed", request: { model: "m-1", input: "a" } },
  ),
  chat(
    "embeddings at a path that does not say so",
    JSON.stringify({ data: [{ embedding: "AAAA" }], usage: { total_tokens: 500 } }),
    { kind: "embedding", cost_usd: 0.001 },
    { path: "/invoke", request: { model: "m-1", input: "a" } },
  ),
  chat(
    "an image",
    JSON.stringify({ data: [{ url: "x" }] }),
    { kind: "other", model_served: "m-1", cost_usd: null, unread: null },
    { path: "/v1/images/generations", request: { model: "m-1", prompt: "a cat" } },
  ),
  chat(
    "speech",
    "ID3",
    { kind: "other", cost_usd: null, unread: null },
    {
      path: "/v1/audio/speech",
      request: { model: "m-1", input: "a" },
      reply_headers: { "Content-Type": "audio/mpeg" },
    },
  ),
  chat(
    "a chat with a member called state",
    { usage: TOKENS },
    { kind: "chat", state_hash: null, unread: null },
    { request: { ...CHAT, state: "NY" } },
  ),
  chat(
    "Cloudflare's chat, named in the path",
    JSON.stringify({ result: { response: "a", usage: TOKENS }, success: true }),
    { kind: "chat", model_served: "m-1", cost_usd: 0.004 },
    { path: "/client/v4/accounts/a/ai/run/m%2D1", request: { messages: [] } },
  ),
  chat(
    "Bedrock's converse",
    JSON.stringify({
      output: {},
      stopReason: "end_turn",
      usage: { inputTokens: 500, cacheReadInputTokens: 500, outputTokens: 200 },
    }),
    { kind: "chat", input_tokens: 1000, cost_usd: 0.0031 },
    { path: "/model/m-1/converse", request: { messages: [] } },
  ),
  streamed(
    "Vercel's own chat",
    [
      { type: "text-delta", delta: "a" },
      {
        type: "finish",
        finishReason: { unified: "stop" },
        usage: { inputTokens: { total: 1000, cacheRead: 500 }, outputTokens: { total: 200 } },
      },
    ],
    { kind: "chat", model_served: "m-1", cost_usd: 0.0031 },
    { path: "/v4/ai/language-model", request: { prompt: [] }, request_headers: { "ai-model-id": "m-1" } },
  ),
  chat(
    "an Ollama model load",
    JSON.stringify({ model: "m-1", response: "", done: true, done_reason: "load" }),
    undefined,
    { path: "/api/generate", request: { model: "m-1" } },
  ),
  chat("an Ollama embedding model's load", JSON.stringify({ model: "m-1", embeddings: [] }), undefined, {
    path: "/api/embed",
    request: { model: "m-1" },
  }),
  chat(
    "a compacted conversation",
    JSON.stringify({ object: "response.compaction", output: [], usage: { input_tokens: 1000, output_tokens: 200 } }),
    { kind: "chat", cost_usd: 0.004 },
    { ...RESPONSES, path: "/v1/responses/compact" },
  ),
  chat(
    "Gemini's stream as one array",
    JSON.stringify([
      { candidates: [{}], usageMetadata: { promptTokenCount: 1000 } },
      { candidates: [{ finishReason: "STOP" }], usageMetadata: { promptTokenCount: 1000, candidatesTokenCount: 200 } },
    ]),
    { kind: "chat", cost_usd: 0.004, unread: null },
  ),
  chat("a token count", JSON.stringify({ input_tokens: 12 }), undefined, {
    path: "/v1/messages/count_tokens?beta=true",
  }),
  chat("a file upload", JSON.stringify({ id: "file-1" }), undefined, { path: "/v1/files", request: "bytes" }),
  chat("a model pull", lines({ status: "success" }), undefined, { path: "/api/pull", reply_headers: NDJSON }),
];

const dialects = [
  decision(
    "OpenAI's decisions on a systemone upstream",
    { answers: [{ type: "predicate", probability: 0.9 }], usage: { input_tokens: 1000 } },
    ["true"],
    {
      upstream: { ...OWN, format: "systemone" },
      request: { model: "m-1", input: "a", questions: [{ type: "predicate", instructions: "?" }] },
      row: { format: "openai-decisions" },
    },
  ),
  decision(
    "Iryx on a chat upstream, with a tie",
    { results: { desk: { kind: "pick", value: "b", spectrum: { a: 0.5, b: 0.5 } } }, usage: { input_tokens: 1000 } },
    ["b"],
    {
      request: { model: "m-1", context: "a", decisions: { desk: { kind: "pick", prompt: "?", options: ["a", "b"] } } },
      row: { format: "iryx" },
    },
  ),
  decision("a bare REAX call on a chat upstream", { result: answered({}, { model_revision: "r2" }) }, ["returns"], {
    row: { format: "reax", model_served: "m-1@r2" },
  }),
  decision(
    "a partner's model on Cloudflare",
    { result: { state: "Completed", result: answered() }, success: true },
    ["returns"],
    {
      request: { model: "m-1", input: { state: "a", questions: { desk } } },
      reply_headers: { "CF-RAY": "8f-AMS" },
      row: { format: "cloudflare", upstream_request_id: "8f-AMS" },
    },
  ),
  decision(
    "Vercel's parts, with the model in a header and a refusal",
    {
      answers: { desk: { type: "refusal" } },
      usage: { inputTokens: 1000 },
      providerMetadata: { gateway: { generationId: "gen_1" } },
    },
    [null],
    {
      request: { stateParts: [{ type: "text", text: "a" }], questions: { desk } },
      request_headers: { "ai-model-id": "m-1" },
      row: { format: "vercel", upstream_request_id: "gen_1" },
    },
  ),
  decision("a choice without probabilities", answered({ probabilities: undefined, choice: "sales" }), [], {
    row: { unread: null },
  }),
  decision(
    "an input that Gemini blocks",
    { prompt_feedback: { block_reason: "safety" }, usage: { total_input_tokens: 1000 } },
    [],
    { request: { model: "m-1", input: "a", questions: { desk } }, row: { format: "gemini", unread: null } },
  ),
  decision("a box alone", answered({ type: "box", probabilities: undefined }), [], {
    request: { ...ASK, questions: { desk: { type: "box" } } },
    row: { unread: null },
  }),
  decision("a systemone request with a member called decisions", answered(), ["returns"], {
    request: { ...ASK, decisions: { earlier: "sales" } },
  }),
  decision("a systemone refusal", answered({ type: "refusal", probabilities: undefined }), [null]),
  decision("answers that are a list", answered({}, { answers: [] }), [], { row: { unread: "unreadable_reply" } }),
  decision("answers to a request that lists no questions and has no state", answered(), [], {
    request: { model: "m-1", text: "a" },
    row: { unread: "wrong_format" },
  }),
  decision("a choice one step of rounding behind", shares(0.46, 0.45, 0.09, "returns"), ["returns"]),
  decision("a choice two steps behind", shares(0.46, 0.44, 0.1, "returns"), ["sales"]),
  decision("a choice behind at four decimals", shares(0.4512, 0.4488, 0.1, "returns"), ["sales"]),
  decision("a choice that is no option", shares(0.45, 0.45, 0.1, "toString"), ["sales"]),
  decision("a short sum in single precision", shares(...[0.69, 0.2, 0.1].map(Math.fround)), ["sales"]),
  decision("a probability that noise put above 1", shares(0, 1.0000000000000002, -1e-17), ["returns"]),
  decision("a sum that three decimals do not explain", shares(0.334, 0.331, 0.331), []),
];

const usages = [
  chat("DeepSeek's cache hits", { usage: { ...TOKENS, prompt_cache_hit_tokens: 500 } }, { cost_usd: 0.0031 }),
  chat(
    "cache hits beside another spelling that is left at 0",
    { usage: { ...TOKENS, num_cached_tokens: 500, prompt_tokens_details: { cached_tokens: 0 } } },
    { cost_usd: 0.0031 },
  ),
  chat(
    "counts beside other spellings that are left at 0",
    { usage: { prompt_tokens: 0, completion_tokens: 0, input_tokens: 1000, output_tokens: 200 } },
    { cost_usd: 0.004 },
  ),
  chat("zeros in place of the counts", { usage: ZEROS }, { input_tokens: null, cost_usd: null }),
  chat(
    "zeros in a background response",
    JSON.stringify(response({ input_tokens: 0, output_tokens: 0 }, { status: "queued" })),
    { cost_usd: null },
    RESPONSES,
  ),
  streamed(
    "zeros after a stream's counts",
    [{ model: "m-1", choices: [], usage: TOKENS }, { choices: [], usage: ZEROS }, "[DONE]"],
    { cost_usd: 0.004 },
  ),
  chat("more cached tokens than input", { usage: { ...TOKENS, cached_tokens: 5000 } }, { cost_usd: null }),
  chat(
    "one-hour writes through LiteLLM",
    {
      usage: {
        ...TOKENS,
        prompt_tokens_details: {
          cache_creation_tokens: 500,
          cache_creation_token_details: { ephemeral_1h_input_tokens: 500 },
        },
      },
    },
    { cache_write_tokens: 500, cost_usd: 0.005 },
  ),
  chat("Moonshot's cache hits", { usage: { ...TOKENS, cached_tokens: 500 } }, { cost_usd: 0.0031 }),
  chat(
    "a gateway that has cache tokens inside the prompt",
    { usage: { ...TOKENS, total_tokens: 1200, cache_read_input_tokens: 500 } },
    { input_tokens: 1000, cost_usd: 0.0031 },
  ),
  chat(
    "a gateway that has them beside it",
    { usage: { prompt_tokens: 500, completion_tokens: 200, total_tokens: 1200, cache_read_input_tokens: 500 } },
    { input_tokens: 1000, cost_usd: 0.0031 },
  ),
  chat(
    "reasoning inside the completion",
    { usage: { ...TOKENS, total_tokens: 1200, completion_tokens_details: { reasoning_tokens: 150 } } },
    { output_tokens: 200 },
  ),
  chat("reasoning that only the total shows", { usage: { ...TOKENS, total_tokens: 1500 } }, { output_tokens: 500 }),
  chat(
    "Gemini's thoughts",
    JSON.stringify({
      candidates: [],
      modelVersion: "m-1",
      usageMetadata: {
        promptTokenCount: 1000,
        cachedContentTokenCount: 500,
        candidatesTokenCount: 50,
        thoughtsTokenCount: 150,
      },
    }),
    { kind: "chat", output_tokens: 200, cost_usd: 0.0031 },
  ),
  chat("a chat that gives no output count", { usage: { prompt_tokens: 1000 } }, { input_tokens: 1000, cost_usd: null }),
  streamed(
    "stream usage under the choice",
    [
      { model: "m-1", choices: [{ delta: { content: "a" } }] },
      { choices: [{ delta: {}, finish_reason: "stop", usage: TOKENS }] },
      "[DONE]",
    ],
    { cost_usd: 0.004 },
  ),
  streamed(
    "a compaction pass in a stream",
    [
      opening,
      {
        type: "message_delta",
        usage: {
          output_tokens: 20,
          iterations: [
            { input_tokens: 9000, cache_read_input_tokens: 1000, output_tokens: 80 },
            { input_tokens: 1000, output_tokens: 20 },
          ],
        },
      },
      { type: "message_stop" },
    ],
    { input_tokens: 11000, cost_usd: 0.0212 },
  ),
  chat(
    "a pass by another model",
    {
      usage: {
        iterations: [
          { input_tokens: 10, output_tokens: 1 },
          { model: "m-2", input_tokens: 10, output_tokens: 1 },
        ],
      },
    },
    { input_tokens: 20, cost_usd: null },
  ),
  chat(
    "passes that are long only together",
    { usage: { iterations: Array(2).fill({ input_tokens: 600, output_tokens: 0 }) } },
    { cost_usd: 0.0012 },
    { upstream: prices({ input: 1, long_context: { above_tokens: 1000, multiplier: 2 } }) },
  ),
  chat(
    "one-hour writes with no price of their own",
    {
      usage: {
        input_tokens: 0,
        output_tokens: 0,
        cache_creation_input_tokens: 1000,
        cache_creation: { ephemeral_1h_input_tokens: 1000 },
      },
    },
    { cost_usd: 0.004 },
  ),
  chat(
    "long-context output",
    { usage: TOKENS },
    { cost_usd: 0.007 },
    {
      upstream: prices({
        input: 2,
        output: 10,
        long_context: { above_tokens: 999, multiplier: 2, output_multiplier: 1.5 },
      }),
    },
  ),
  chat("the flex tier", { service_tier: "flex", usage: TOKENS }, { cost_usd: 0.002 }),
  chat("the priority tier", { service_tier: "priority", usage: TOKENS }, { cost_usd: 0.008 }),
  chat("a tier with no known rate", { service_tier: "scale", usage: TOKENS }, { cost_usd: null }),
  chat(
    "a tier with a configured rate",
    { service_tier: "scale", usage: TOKENS },
    { cost_usd: 0.003 },
    { upstream: prices({ input: 2, output: 10, service_tiers: { scale: 0.75 } }) },
  ),
  chat(
    "Anthropic's priority tier",
    { usage: { input_tokens: 1000, output_tokens: 1, service_tier: "priority" } },
    { cost_usd: null },
  ),
  chat(
    "Anthropic's fast mode in the US, where only fast mode has a rate",
    { usage: { input_tokens: 1000, output_tokens: 200, speed: "fast", inference_geo: "us" } },
    { service_tier: "anthropic-fast-us", cost_usd: null },
    { upstream: prices({ input: 2, output: 10, service_tiers: { "anthropic-fast": 2 } }) },
  ),
  ...[
    ["global", 0.004],
    ["not_available", 0.004],
    ["us", null],
    ["eu", null],
  ].map(([inference_geo, cost_usd]) =>
    chat(
      `Anthropic's region ${inference_geo}`,
      { usage: { input_tokens: 1000, output_tokens: 200, speed: "standard", inference_geo } },
      { cost_usd },
    ),
  ),
  chat(
    "Anthropic's refusal before any output",
    { stop_reason: "refusal", usage: { input_tokens: 1000, output_tokens: 0 } },
    { cost_usd: null },
  ),
  chat(
    "Anthropic's refusal after some output",
    { stop_reason: "refusal", usage: { input_tokens: 1000, output_tokens: 200 } },
    { cost_usd: 0.004 },
  ),
  chat(
    "Anthropic's code execution",
    { container: { id: "container_1" }, usage: { input_tokens: 1000, output_tokens: 200 } },
    { cost_usd: null },
  ),
  chat(
    "audio at a price for text",
    { usage: { ...TOKENS, prompt_tokens_details: { audio_tokens: 400 } } },
    { cost_usd: null },
  ),
];

const gemini = (name, candidate, cost_usd, usage = {}) =>
  chat(
    name,
    JSON.stringify({
      candidates: [candidate],
      modelVersion: "m-1",
      usageMetadata: { promptTokenCount: 1000, candidatesTokenCount: 200, ...usage },
    }),
    { input_tokens: 1000, cost_usd, unread: null },
  );
const ofSize = (kib, groundingMetadata) => ({
  content: { parts: [{ text: "a".repeat(kib * 1024) }] },
  groundingMetadata,
});
const SEARCHED = { webSearchQueries: ["parcels"] };
const grounding = [
  gemini("Gemini grounded in a search", ofSize(1, SEARCHED), null),
  gemini("Gemini grounded in maps", ofSize(1, { groundingChunks: [{ maps: {} }] }), null),
  gemini("Gemini with a search that it did not use", ofSize(1, { webSearchQueries: [] }), 0.004),
  gemini("a long Gemini reply that is grounded", ofSize(300, SEARCHED), null),
  gemini("a long Gemini reply that is not grounded", ofSize(300), 0.004),
  gemini("a grounded Gemini reply too large to keep", ofSize(600, SEARCHED), null),
  ...[
    ["refusal", { stop_reason: "refusal" }, 0],
    ["code execution", { container: { id: "container_1" } }, 20],
  ].map(([name, delta, output_tokens]) =>
    streamed(
      `Anthropic's ${name} in a stream`,
      [opening, { type: "message_delta", delta, usage: { output_tokens } }, { type: "message_stop" }],
      { output_tokens, cost_usd: null },
    ),
  ),
  streamed(
    "Gemini's grounding in the middle of a stream",
    [
      { modelVersion: "m-1", candidates: [{}] },
      { candidates: [{ groundingMetadata: SEARCHED }] },
      { candidates: [{ finishReason: "STOP" }], usageMetadata: { promptTokenCount: 1000, candidatesTokenCount: 200 } },
    ],
    { output_tokens: 200, cost_usd: null },
  ),
  gemini("Vertex on demand", ofSize(1), 0.004, { trafficType: "ON_DEMAND" }),
  gemini("Vertex's priority traffic", ofSize(1), null, { trafficType: "ON_DEMAND_PRIORITY" }),
  chat(
    "a grounded Gemini interaction",
    {
      usage: {
        total_input_tokens: 1000,
        total_output_tokens: 200,
        grounding_tool_count: [{ type: "google_search", count: 2 }],
      },
    },
    { extra_usage: { other_tool_calls: 2 }, cost_usd: null },
  ),
];

const vercelChat = (usage, gateway) => ({
  choices: [{ message: { provider_metadata: { gateway } } }],
  usage: { ...TOKENS, ...usage },
});
const routed = (...attempts) => ({
  modelAttempts: [{ providerAttempts: attempts.map(([credentialType, success]) => ({ credentialType, success })) }],
});
const cutAfter = (name, usage, row, headers = {}) =>
  streamed(
    name,
    [{ model: "m-1", choices: [{ delta: {} }], usage: { ...TOKENS, ...usage } }, { error: { code: 500 } }],
    row,
    {
      reply_headers: { ...SSE, ...headers },
      failure: { reason: "in_body", code: 500 },
    },
  );
const charges = [
  chat("Vercel's surcharge", vercelChat({ cost: 0.02 }, { cost: "0.02", surchargeCost: "0.0001" }), {
    cost_usd: 0.0201,
  }),
  chat(
    "Vercel's whole debit",
    vercelChat({ cost: 0.02 }, { cost: "0.02", surchargeCost: "0.0001", gatewayCost: "0.0201" }),
    { cost_usd: 0.0201 },
  ),
  chat("Vercel's debit in the usage", vercelChat({ cost: 0.02, market_cost: 0.02, gateway_cost: 0.0201 }), {
    cost_usd: 0.0201,
  }),
  chat(
    "an own key on Vercel's chat route",
    vercelChat({ cost: 0, market_cost: 0.03 }, { routing: routed(["byok", true]) }),
    { cost_usd: 0.03 },
  ),
  chat(
    "an own key on Vercel with a market cost of 0",
    vercelChat({ cost: 0 }, { cost: "0", marketCost: "0", routing: routed(["byok", true]) }),
    { cost_usd: 0.004, reported_cost_usd: null },
  ),
  chat(
    "an own key that failed over to Vercel's",
    vercelChat({}, { cost: "0.03", marketCost: "0.03", routing: routed(["byok", false], ["system", true]) }),
    { cost_usd: 0.03 },
  ),
  chat(
    "Perplexity's total",
    { usage: { ...TOKENS, cost: { request_cost: 0.005, total_cost: 0.0062 } } },
    { cost_usd: 0.0062 },
  ),
  cutAfter("Perplexity's 0 in a stream that was cut", { cost: { total_cost: 0 } }, { cost_usd: null }),
  cutAfter("a running charge in a stream that was cut", { cost_in_usd_ticks: 5e7 }, { cost_usd: null }),
  cutAfter("a cache hit that was cut", {}, { cost_usd: 0 }, { "cf-aig-cache-status": "HIT" }),
  ...[
    ["x-litellm-cache-key", "586bf3", 0],
    ["Helicone-Cache", "HIT", 0],
    ["x-portkey-cache-status", "SEMANTIC HIT", 0],
    ["x-portkey-cache-status", "SEMANTIC MISS", 0.004],
  ].map(([header, value, cost_usd]) =>
    chat(`${header}: ${value}`, { usage: TOKENS }, { cost_usd }, { reply_headers: { [header]: value } }),
  ),
  chat(
    "an own key with the gateway's fee",
    { usage: { ...TOKENS, cost: 0.001, is_byok: true, cost_details: { upstream_inference_cost: 0.02 } } },
    { cost_usd: 0.021, cost_source: "reported" },
  ),
  chat(
    "an own key with no provider's cost",
    { usage: { ...TOKENS, cost: 0, is_byok: true } },
    { cost_usd: 0.004, reported_cost_usd: null },
  ),
  chat(
    "a provider's cost that is inside the charge",
    { usage: { ...TOKENS, cost: 0.02, is_byok: false, cost_details: { upstream_inference_cost: 0.02 } } },
    { cost_usd: 0.02 },
  ),
  chat(
    "an own key on Vercel",
    {
      usage: TOKENS,
      providerMetadata: {
        gateway: { cost: "0", marketCost: "0.03", routing: { attempts: [{ credentialType: "byok", success: true }] } },
      },
    },
    { cost_usd: 0.03 },
  ),
  chat(
    "a charge that is empty text",
    { usage: TOKENS, provider_metadata: { gateway: { cost: "" } } },
    { cost_usd: 0.004 },
  ),
  chat("xAI's ticks", { usage: { ...TOKENS, cost_in_usd_ticks: 5e7 } }, { cost_usd: 0.005 }),
  chat(
    "LiteLLM's charge",
    { usage: TOKENS },
    { cost_usd: 1.5e-5 },
    { reply_headers: { "X-LiteLLM-Response-Cost": "1.5e-05" } },
  ),
  chat(
    "LiteLLM's unknown charge",
    { usage: TOKENS },
    { cost_usd: 0.004 },
    { reply_headers: { "x-litellm-response-cost": "None" } },
  ),
  streamed(
    "LiteLLM's cache hit in a stream",
    [{ model: "m-1", choices: [], usage: TOKENS }, "[DONE]"],
    { cost_usd: 0 },
    { reply_headers: { ...SSE, "x-litellm-response-cost": "0.0" } },
  ),
  streamed(
    "a gateway's charge beside the last response",
    [{ type: "response.completed", response: response(TOKENS), provider_metadata: { gateway: { cost: "0.01" } } }],
    { cost_usd: 0.01 },
    RESPONSES,
  ),
  chat(
    "a cache hit that repeats the first call's charge",
    { usage: { ...TOKENS, cost: 0.02 } },
    { cost_usd: 0 },
    { reply_headers: { "cf-aig-cache-status": "HIT" } },
  ),
];

const anthropicUsage = (usage) => ({ usage: { input_tokens: 1000, output_tokens: 100, ...usage } });
const listPrices = [
  listed("a chat beside a price for decisions", "openai", "gpt-6-luna", { usage: TOKENS }, 0.0002, {
    upstream: { preset: "openai", prices: { "gpt-6-luna": { input: 0.08 } } },
  }),
  listed(
    "a dated OpenAI model",
    "openai",
    "gpt-6-luna-2026-09-22",
    { usage: { ...TOKENS, prompt_tokens_details: { cached_tokens: 500 } } },
    0.000155,
  ),
  listed("flex at the list price", "openai", "gpt-6-luna", { service_tier: "flex", usage: TOKENS }, 0.0001),
  listed(
    "priority at the list's rate for the model",
    "openai",
    "gpt-4o",
    { service_tier: "priority", usage: TOKENS },
    0.0068,
    {
      upstream: { preset: "openai", prices: { "gpt-4o": { input: 2, output: 10 } } },
    },
  ),
  listed(
    "an own price in a tier that the list lacks",
    "openai",
    "gpt-4o",
    { service_tier: "flex", usage: TOKENS },
    null,
    {
      upstream: { preset: "openai", prices: { "gpt-4o": { input: 2, output: 10 } } },
    },
  ),
  listed(
    "OpenAI's hosted shell",
    "openai",
    "gpt-6-luna",
    { output: [{ type: "shell_call", environment: { type: "container_reference" } }], usage: TOKENS },
    null,
  ),
  listed("a tier that the list lacks", "openai", "gpt-6-luna", { service_tier: "scale", usage: TOKENS }, null),
  listed("a served model that the list lacks", "openai", "gpt-6-luna", { model: "gpt-99", usage: TOKENS }, null),
  listed(
    "audio that the list has no rate for",
    "openai",
    "gpt-6-luna",
    { usage: { ...TOKENS, completion_tokens_details: { audio_tokens: 9 } } },
    null,
  ),
  listed(
    "OpenAI's web searches",
    "openai",
    "gpt-6-luna",
    { output: [searched("search"), searched("open_page")], usage: TOKENS },
    0.0102,
  ),
  listed(
    "OpenAI's code interpreter",
    "openai",
    "gpt-6-luna",
    { output: [{ type: "code_interpreter_call" }], usage: TOKENS },
    null,
  ),
  listed(
    "Anthropic's two kinds of cache write",
    "anthropic",
    "claude-sonnet-4-5-20250929",
    anthropicUsage({
      cache_creation_input_tokens: 3000,
      cache_creation: { ephemeral_1h_input_tokens: 2000 },
      service_tier: "standard",
    }),
    0.02025,
  ),
  listed(
    "Anthropic's web searches",
    "anthropic",
    "claude-sonnet-4-5",
    anthropicUsage({ server_tool_use: { web_search_requests: 2 } }),
    0.0245,
  ),
  listed("Anthropic's fast mode", "anthropic", "claude-opus-4-6", anthropicUsage({ speed: "fast" }), null),
  listed("a model that always searches", "openai", "gpt-4o-search-preview", { usage: TOKENS }, null),
  listed("a local model with a vendor's name", "ollama", "gpt-6-luna", { usage: TOKENS }, null),
  decision("an alias of a decision model", answered({}, { model: "jev-latest" }), ["returns"], {
    upstream: { preset: "typesafe" },
    row: { cost_usd: null },
  }),
  decision("a new version behind a listed name", answered({}, { model: "jev-9.0.0" }), ["returns"], {
    upstream: { preset: "typesafe" },
    request: { ...ASK, model: "jev-1.14.0" },
    row: { cost_usd: null },
  }),
];

const inBody = (code) => ({ failure: { reason: "in_body", code } });
const errors = [
  streamed(
    "an error in Anthropic's stream",
    [opening, { type: "error", error: { type: "overloaded_error" } }],
    { input_tokens: 1000, cost_usd: null },
    inBody(200),
  ),
  streamed(
    "an error in a chat stream",
    [
      { model: "m-1", choices: [{ delta: { content: "a" } }] },
      { error: { code: 429 }, choices: [{ finish_reason: "error" }], usage: TOKENS },
    ],
    { cost_usd: 0.004 },
    inBody(429),
  ),
  streamed(
    "a failed response",
    [{ type: "response.failed", response: response(null, { status: "failed", error: { code: "server_error" } }) }],
    { kind: "chat", cost_usd: null },
    { ...RESPONSES, ...inBody(200) },
  ),
  chat(
    "Ollama's last line",
    lines({ model: "m-1", message: {}, done: false }, { error: "out of memory" }),
    { kind: "chat", cost_usd: null },
    { reply_headers: NDJSON, ...inBody(200) },
  ),
  decision("Cloudflare's failure", { result: null, success: false, errors: [{ code: 7000 }] }, [], {
    row: { cost_usd: null, unread: null },
    ...inBody(200),
  }),
  decision("systemone's error", { detail: "overloaded" }, [], {
    row: { cost_usd: null, unread: null },
    ...inBody(200),
  }),
  chat(
    "vLLM's error",
    JSON.stringify({ object: "error", message: "long", code: 400 }),
    { cost_usd: null },
    inBody(400),
  ),
  chat("an error in Gemini's array", JSON.stringify([{ error: { code: 503 } }]), { cost_usd: null }, inBody(503)),
  streamed(
    "an error under x_groq",
    [{ model: "m-1", choices: [{ delta: {} }] }, { choices: [], x_groq: { error: "over_capacity" } }, "[DONE]"],
    { cost_usd: null },
    inBody(200),
  ),
  ...['event: error\ndata: {"message":"busy"}', "data: busy\nevent:error"].map((event, index) =>
    chat(
      `an error that only its event's name shows (${index})`,
      `${sse({ model: "m-1", choices: [] })}${event}\n\n`,
      {},
      {
        reply_headers: SSE,
        ...inBody(200),
      },
    ),
  ),
  chat("an error whose members are null", { error: { code: null, message: "" }, usage: TOKENS }, { cost_usd: 0.004 }),
  chat("an error that is null", { error: null, usage: TOKENS }, { cost_usd: 0.004 }),
];

export const SIBLINGS = [...kinds, ...dialects, ...usages, ...grounding, ...charges, ...listPrices, ...errors];
