import { calcPrice, extractUsage, waitForUpdate } from "@pydantic/genai-prices";
import { expect, test } from "vitest";
import { resolveConfig } from "../../src/config/resolve.js";
import { usageIn } from "../../src/formats/billing/usage.js";
import { costOf, priceFor } from "../../src/pricing/cost.js";

const AT = Date.parse("2026-12-01T12:00:00Z");
const providers = await waitForUpdate();
const listed = (priceList, call, at = AT) => costOf({ kind: "chat", ...call }, undefined, { priceList }, at)?.usd;

test.each(["openai", "anthropic", "google", "cloudflare", "openrouter"])(
  "a model of %s costs what the library says, or nothing is said",
  (providerId) => {
    const { models } = providers.find(({ id }) => id === providerId);
    let priced = 0;
    for (const { id } of models.slice(0, 150)) {
      for (const input_tokens of [5000, 900_000]) {
        const usd = listed(providerId, {
          model_served: id,
          input_tokens,
          cached_tokens: 1000,
          cache_write_tokens: 500,
          output_tokens: 300,
        });
        if (usd === undefined) continue;
        priced++;
        const usage = { input_tokens, cache_read_tokens: 1000, cache_write_tokens: 500, output_tokens: 300 };
        expect(usd, id).toBeCloseTo(calcPrice(usage, id, { providerId, timestamp: new Date(AT) }).total_price, 10);
      }
    }
    expect(priced).toBeGreaterThan(Math.min(models.length, 150) * 1.5);
  },
);

test("every spelling of text tokens that the library knows under `usage` is read the same", () => {
  const COUNTS = { input_tokens: 1000, cache_read_tokens: 300, cache_write_tokens: 200, output_tokens: 50 };
  let compared = 0;
  for (const provider of providers) {
    for (const { root, mappings, api_flavor } of provider.extractors ?? []) {
      // Cohere's flavour of that name has the tokens used, and not those billed.
      if (root !== "usage" || api_flavor === "tokens") continue;
      const usage = {};
      for (const { path, dest } of mappings) {
        const steps = [path].flat();
        if (
          !(dest in COUNTS) ||
          steps.some((step) => typeof step !== "string") ||
          /reasoning|citation/.test(steps.at(-1))
        )
          continue;
        const parent = steps
          .slice(0, -1)
          .reduce((object, step) => Object.assign(object, { [step]: object[step] ?? {} })[step], usage);
        parent[steps.at(-1)] = COUNTS[dest];
      }
      if (Object.keys(usage).length === 0) continue;
      const extractors = [
        { root, api_flavor, model_path: "model", mappings: mappings.map((each) => ({ ...each, required: false })) },
      ];
      const theirs = extractUsage({ ...provider, extractors }, { model: "m", usage }, api_flavor).usage;
      const ours = usageIn({ usage, stopReason: "end_turn" });
      expect(
        [ours.input_tokens, ours.cached_tokens, ours.cache_write_tokens, ours.output_tokens],
        `${provider.id} ${api_flavor}`,
      ).toEqual([theirs.input_tokens, theirs.cache_read_tokens, theirs.cache_write_tokens, theirs.output_tokens]);
      compared++;
    }
  }
  expect(compared).toBeGreaterThan(40);
});

test("a list price goes by the call's date", () => {
  const call = { model_served: "claude-opus-4-6", input_tokens: 1e6, output_tokens: 0 };
  const on = (day) => listed("anthropic", call, Date.parse(day));
  expect([on("2026-03-12T23:59:59Z"), on("2026-03-13"), on("2026-03-01")]).toEqual([10, 5, 10]);
});

test("an upstream with no preset has the list of the vendor at its URL, with the prices of decisions", () => {
  const listAt = (url) => resolveConfig({ upstreams: { own: { url, format: "chat" } } }).upstreams.get("own").priceList;
  const call = { model_served: "gpt-6-luna", input_tokens: 1e5, output_tokens: 1e5 };
  const list = listAt("https://api.openai.com/v1");
  expect([listed(list, call), listed(list, { ...call, kind: "decision" })]).toEqual([0.06, 0.01]);
  expect(["https://gateway.example", "http://gpu-box:8000"].map(listAt)).toEqual([undefined, undefined]);
});

test("the list does not stand in for a price of one's own that cannot be applied", () => {
  const call = {
    kind: "chat",
    model_served: "gpt-6-luna",
    input_tokens: 1,
    output_tokens: 1,
    extra_usage: { web_searches: 1 },
  };
  const prices = new Map([["gpt-6-luna", { input: 0.05, output: 0.25 }]]);
  expect(costOf(call, undefined, { priceList: "openai" }, AT).usd).toBeCloseTo(0.01, 5);
  expect(costOf(call, { prices }, { priceList: "openai" }, AT)).toBeUndefined();
});

test("a model's price is known before any call to it", () => {
  const upstream = { priceList: "typesafe", prices: new Map([["mine", { input: 0 }]]) };
  expect(["mine", "jev-1.14.0", "jev-latest"].map((model) => priceFor(upstream, {}, model)?.input)).toEqual([
    0,
    expect.closeTo(0.042, 9),
    undefined,
  ]);
});
