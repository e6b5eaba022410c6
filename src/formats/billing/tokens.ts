import { isObject, type Json, type JsonObject, member } from "../json.js";
import type { Usage } from "../types.js";
import { catalogue } from "./catalogue.js";
import { countOf, plus } from "./counts.js";
import { addExtra } from "./extras.js";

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
  return counts;
}

/** OpenAI's two spellings, Anthropic's, systemone's, and the variations that their imitators add. */
function commonTokens(usage: JsonObject): Usage {
  const inputParts = objectOr(usage.prompt_tokens_details ?? usage.input_tokens_details);
  const outputParts = objectOr(usage.completion_tokens_details ?? usage.output_tokens_details);
  const read = countOf(usage.cache_read_input_tokens);
  const written = countOf(usage.cache_creation_input_tokens);
  const total = countOf(usage.total_tokens);
  let input = countOf(usage.prompt_tokens ?? usage.input_tokens);
  let output = countOf(usage.completion_tokens ?? usage.output_tokens);

  if (input === undefined) {
    // An embedding has no output, so its total is its input.
    if (output === undefined) input = total ?? countOf(usage.tokens);
  } else {
    // OpenAI counts cache tokens inside the input and Anthropic beside it. A gateway's total shows which it copied.
    const cache = (read ?? 0) + (written ?? 0);
    const isAnthropic = usage.prompt_tokens === undefined && inputParts.cached_tokens === undefined;
    if (isAnthropic || cache > input || total === input + cache + (output ?? 0)) input += cache;
    // xAI and Gemini leave reasoning out of the completion.
    const reasoning = countOf(outputParts.reasoning_tokens ?? usage.reasoning_tokens) ?? 0;
    if (total !== undefined && total > input + (output ?? 0)) output = total - input;
    else if (output !== undefined && reasoning > output && total === undefined) output += reasoning;
  }

  const cached =
    inputParts.cached_tokens ??
    usage.num_cached_tokens ??
    usage.prompt_cache_hit_tokens ??
    usage.cached_prompt_text_tokens ??
    usage.cached_tokens;
  const counts: Usage = {
    input_tokens: input,
    cached_tokens: larger(countOf(cached), read),
    cache_write_tokens: larger(countOf(inputParts.cache_write_tokens), written),
    cache_write_1h_tokens: countOf(member(usage.cache_creation, "ephemeral_1h_input_tokens")) || undefined,
    output_tokens: output,
    billed_decisions: countOf(usage.decisions),
  };
  addExtra(counts, "input_audio_tokens", inputParts.audio_tokens ?? member(usage.input_token_details, "audio_tokens"));
  addExtra(counts, "output_audio_tokens", outputParts.audio_tokens);
  addExtra(counts, "output_image_tokens", outputParts.image_tokens);
  return counts;
}

/** A gateway may give one count in two spellings, and leave one of them at 0. */
function larger(a: number | undefined, b: number | undefined): number | undefined {
  return a === undefined ? b : Math.max(a, b ?? 0);
}

/** Anthropic's own counts are of the last pass alone, and leave out compaction. */
function sumOfPasses(passes: Json[], model: Json | undefined): Usage {
  const sums: Usage = {};
  let largest = 0;
  for (const pass of passes.map(objectOr)) {
    const counts = commonTokens(pass);
    for (const key of [
      "input_tokens",
      "cached_tokens",
      "cache_write_tokens",
      "cache_write_1h_tokens",
      "output_tokens",
    ] as const) {
      sums[key] = plus(sums[key], counts[key]);
    }
    largest = Math.max(largest, counts.input_tokens ?? 0);
    if ((pass.model ?? model) !== model) addExtra(sums, "other_model_passes", 1);
  }
  if (passes.length > 1) addExtra(sums, "largest_pass_tokens", largest);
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
  const ofModality = (parts: Json | undefined, modality: string): Json | undefined =>
    Array.isArray(parts)
      ? member(
          parts.find((part) => member(part, "modality") === modality),
          "tokens",
        )
      : undefined;
  addExtra(counts, "input_audio_tokens", ofModality(usage.input_tokens_by_modality, "audio"));
  addExtra(counts, "output_audio_tokens", ofModality(usage.output_tokens_by_modality, "audio"));
  addExtra(counts, "output_image_tokens", ofModality(usage.output_tokens_by_modality, "image"));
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
    for (const key of [
      "input_audio_tokens",
      "cache_audio_read_tokens",
      "output_audio_tokens",
      "output_image_tokens",
    ] as const) {
      addExtra(counts, key, found[key]);
    }
    return counts;
  } catch {
    // It throws where a count is missing or makes no sense.
    return {};
  }
}
