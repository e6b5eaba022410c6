import { isObject, type Json, type JsonObject, listOf, member } from "../json.js";
import type { Usage } from "../types.js";
import { catalogue } from "./catalogue.js";
import { countOf, largest, plus } from "./counts.js";
import { addExtra } from "./extras.js";

const TOKEN_COUNTS = [
  "input_tokens",
  "cached_tokens",
  "cache_write_tokens",
  "cache_write_1h_tokens",
  "output_tokens",
] as const;
const MEDIA_COUNTS = [
  "input_audio_tokens",
  "cache_audio_read_tokens",
  "output_audio_tokens",
  "output_image_tokens",
] as const;

const NONE: JsonObject = {};
const objectOr = (value: Json | undefined): JsonObject => (isObject(value) ? value : NONE);

/** The tokens that a reply is billed for, however it spells them. */
export function tokensIn(body: JsonObject): Usage {
  const { usage } = body;
  if (isObject(body.usageMetadata)) return fromCatalogue(body, "google", "default");
  if (member(body.meta, "billed_units")) return fromCatalogue(body, "cohere", "embeddings");
  if (!isObject(usage)) return ollamaTokens(body);
  if (usage.billed_units) return fromCatalogue(body, "cohere", "default");
  if (usage.inputTokens !== undefined)
    return body.stopReason ? fromCatalogue(body, "aws", "default") : vercelTokens(usage);
  if (usage.total_input_tokens !== undefined) return geminiTokens(usage);
  if (Array.isArray(usage.iterations) && usage.iterations.length > 0) return sumOfPasses(usage.iterations, body.model);
  const counts = commonTokens(usage);
  counts.cached_tokens ??= countOf(body.prompt_eval_cached_count);
  // No chat is empty: zeros stand in for counts that a gateway, or a call in the background, does not have.
  const isChat = body.choices !== undefined || body.output !== undefined || body.content !== undefined;
  return isChat && counts.input_tokens === 0 && !counts.output_tokens ? {} : counts;
}

/** OpenAI's two spellings, Anthropic's, systemone's, and the variations that their imitators add. */
function commonTokens(usage: JsonObject): Usage {
  const inputParts = objectOr(usage.prompt_tokens_details ?? usage.input_tokens_details);
  const outputParts = objectOr(usage.completion_tokens_details ?? usage.output_tokens_details);
  const writes = usage.cache_creation ?? inputParts.cache_creation_token_details;
  const [input, output] = inputAndOutput(usage, inputParts, outputParts);
  const counts: Usage = {
    input_tokens: input,
    cached_tokens: largest(
      inputParts.cached_tokens,
      usage.cache_read_input_tokens,
      usage.num_cached_tokens,
      usage.prompt_cache_hit_tokens,
      usage.cached_prompt_text_tokens,
      usage.cached_tokens,
    ),
    cache_write_tokens: largest(
      inputParts.cache_write_tokens,
      inputParts.cache_creation_tokens,
      usage.cache_creation_input_tokens,
    ),
    cache_write_1h_tokens: countOf(member(writes, "ephemeral_1h_input_tokens")) || undefined,
    output_tokens: output,
    billed_decisions: countOf(usage.decisions),
  };
  addExtra(counts, "input_audio_tokens", inputParts.audio_tokens ?? member(usage.input_token_details, "audio_tokens"));
  addExtra(counts, "output_audio_tokens", outputParts.audio_tokens);
  addExtra(counts, "output_image_tokens", outputParts.image_tokens);
  return counts;
}

/** The input with its cache tokens and the output with its reasoning, wherever the vendor counts those. */
function inputAndOutput(usage: JsonObject, inputParts: JsonObject, outputParts: JsonObject): [number?, number?] {
  const total = countOf(usage.total_tokens);
  const prompt = largest(usage.prompt_tokens, usage.input_tokens);
  const completion = largest(usage.completion_tokens, usage.output_tokens);
  // An embedding has no output, so its total is its input.
  if (prompt === undefined)
    return [completion === undefined ? (total ?? countOf(usage.tokens)) : undefined, completion];

  // OpenAI counts cache tokens inside the input and Anthropic beside it. A gateway's total shows which it copied.
  const cache = (countOf(usage.cache_read_input_tokens) ?? 0) + (countOf(usage.cache_creation_input_tokens) ?? 0);
  const isAnthropic = usage.prompt_tokens === undefined && inputParts.cached_tokens === undefined;
  const isCacheBeside = isAnthropic || cache > prompt || total === prompt + cache + (completion ?? 0);
  const input = isCacheBeside ? prompt + cache : prompt;

  // xAI and Gemini leave reasoning out of the completion.
  if (total !== undefined) return [input, total > input + (completion ?? 0) ? total - input : completion];
  const reasoning = countOf(outputParts.reasoning_tokens ?? usage.reasoning_tokens) ?? 0;
  return [input, completion !== undefined && reasoning > completion ? completion + reasoning : completion];
}

/** Anthropic's own counts are of the last pass alone, and leave out compaction. */
function sumOfPasses(passes: Json[], model: Json | undefined): Usage {
  const sums: Usage = {};
  let longest = 0;
  for (const pass of passes.map(objectOr)) {
    const counts = commonTokens(pass);
    for (const key of TOKEN_COUNTS) sums[key] = plus(sums[key], counts[key]);
    longest = Math.max(longest, counts.input_tokens ?? 0);
    if ((pass.model ?? model) !== model) addExtra(sums, "other_model_passes", 1);
  }
  if (passes.length > 1) addExtra(sums, "largest_pass_tokens", longest);
  return sums;
}

/** Ollama leaves out a count that is zero. */
function ollamaTokens({ done, prompt_eval_count, prompt_eval_cached_count, eval_count }: JsonObject): Usage {
  const missing = done === true ? 0 : undefined;
  return {
    input_tokens: countOf(prompt_eval_count ?? missing),
    cached_tokens: countOf(prompt_eval_cached_count),
    output_tokens: countOf(eval_count ?? missing),
  };
}

function geminiTokens(usage: JsonObject): Usage {
  const counts: Usage = {
    input_tokens: plus(countOf(usage.total_input_tokens), countOf(usage.total_tool_use_tokens)),
    cached_tokens: countOf(usage.total_cached_tokens),
    output_tokens: plus(countOf(usage.total_output_tokens), countOf(usage.total_thought_tokens)),
  };
  for (const side of ["input", "output"] as const) {
    for (const part of listOf(usage[`${side}_tokens_by_modality`])) {
      const modality = member(part, "modality");
      if (modality === "audio") addExtra(counts, `${side}_audio_tokens`, member(part, "tokens"));
      if (modality === "image" && side === "output") addExtra(counts, "output_image_tokens", member(part, "tokens"));
    }
  }
  return counts;
}

/** A decision has plain counts, and a chat has each as an object of its parts. */
function vercelTokens({ inputTokens, outputTokens, cachedInputTokens }: JsonObject): Usage {
  return {
    input_tokens: countOf(member(inputTokens, "total") ?? inputTokens),
    cached_tokens: countOf(member(inputTokens, "cacheRead") ?? cachedInputTokens),
    cache_write_tokens: countOf(member(inputTokens, "cacheWrite")),
    output_tokens: countOf(member(outputTokens, "total") ?? outputTokens),
  };
}

/** Vendors whose spellings are their own alone are read by the library. */
function fromCatalogue(body: JsonObject, providerId: string, flavor: string): Usage {
  const { findProvider, extractUsage } = catalogue();
  try {
    const provider = findProvider({ providerId });
    const found = provider ? extractUsage(provider, body, flavor).usage : {};
    const counts: Usage = {
      input_tokens: countOf(found.input_tokens),
      cached_tokens: countOf(found.cache_read_tokens),
      cache_write_tokens: countOf(found.cache_write_tokens),
      cache_write_1h_tokens: countOf(found.cache_write_1h_tokens) || undefined,
      output_tokens: countOf(found.output_tokens ?? 0),
    };
    for (const key of MEDIA_COUNTS) addExtra(counts, key, found[key]);
    return counts;
  } catch {
    // It throws where a count is missing or makes no sense.
    return {};
  }
}
