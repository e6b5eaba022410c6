import { isFilled, isObject, type Json, type JsonObject, listOf, member, textOf } from "../json.js";
import type { Extra, Usage } from "../types.js";
import { countOf } from "./counts.js";

/** The tools that OpenAI runs itself, and bills apart from tokens. */
const HOSTED_TOOL = /^(web_search|file_search|code_interpreter|image_generation)/;
const SIGNS_OF_GROUNDING = ["webSearchQueries", "imageSearchQueries", "retrievalQueries", "groundingChunks"];

export function addExtra(usage: Usage, key: Extra, value: Json | undefined): void {
  const count = countOf(value);
  if (count) usage.extra_usage = { ...usage.extra_usage, [key]: (usage.extra_usage?.[key] ?? 0) + count };
}

/** Adds the searches and other tools that the vendor ran for a call. */
export function addToolUse(counts: Usage, { usage, output, tools, candidates, container }: JsonObject): void {
  addExtra(counts, "web_searches", member(member(usage, "server_tool_use"), "web_search_requests"));
  // Anthropic bills the container that runs code by the hour.
  if (isObject(container)) addExtra(counts, "other_tool_calls", 1);
  if (listOf(candidates).some(mayBeGrounded)) addExtra(counts, "other_tool_calls", 1);
  for (const grounding of listOf(member(usage, "grounding_tool_count"))) {
    addExtra(counts, "other_tool_calls", member(grounding, "count"));
  }
  if (Array.isArray(output)) addHostedTools(counts, output, tools);
}

/** Gemini's counts do not show grounding, so a candidate that was too large to keep may have had some. */
export function mayBeGrounded(candidate: Json): boolean {
  const grounding = member(candidate, "groundingMetadata");
  return candidate === null || SIGNS_OF_GROUNDING.some((sign) => isFilled(member(grounding, sign)));
}

function addHostedTools(counts: Usage, output: Json[], tools: Json | undefined): void {
  // Where a long output was left out, any such tool on offer may have run.
  if (!output.every(isObject)) {
    const mayHaveRun = listOf(tools).some((tool) => tool === null || hostedToolOf(tool));
    if (mayHaveRun) addExtra(counts, "other_tool_calls", 1);
    return;
  }
  for (const item of output) {
    const tool = hostedToolOf(item);
    if (tool === "web_search") {
      // Opening a page that a search found is free.
      if ((member(item.action, "type") ?? "search") === "search") addExtra(counts, "web_searches", 1);
    } else if (tool) {
      addExtra(counts, tool === "file_search" ? "storage_searches" : "other_tool_calls", 1);
    }
  }
}

/** A shell is hosted where it runs in a container. */
function hostedToolOf(item: Json): string | undefined {
  if (textOf(member(member(item, "environment"), "type"))?.startsWith("container")) return "shell";
  return HOSTED_TOOL.exec(textOf(member(item, "type")) ?? "")?.[1];
}
