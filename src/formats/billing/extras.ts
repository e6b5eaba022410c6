import { isObject, type Json, type JsonObject, member, textOf } from "../json.js";
import type { Extra, Usage } from "../types.js";
import { countOf } from "./counts.js";

/** The tools that OpenAI runs itself, and bills apart from tokens. */
const HOSTED_TOOL = /^(web_search|file_search|code_interpreter|image_generation)/;

export function addExtra(usage: Usage, key: Extra, value: Json | undefined): void {
  const count = countOf(value);
  if (count) usage.extra_usage = { ...usage.extra_usage, [key]: (usage.extra_usage?.[key] ?? 0) + count };
}

/** Adds the searches and other tools that the vendor ran for a call. */
export function addToolUse(counts: Usage, { usage, output, tools, candidates }: JsonObject): void {
  addExtra(counts, "web_searches", member(member(usage, "server_tool_use"), "web_search_requests"));
  if (Array.isArray(candidates) && member(member(candidates[0], "groundingMetadata"), "webSearchQueries")) {
    addExtra(counts, "other_tool_calls", 1);
  }
  if (!Array.isArray(output)) return;
  // Where a long output was left out, any such tool on offer may have run.
  const isWhole = output.every(isObject);
  for (const item of isWhole || !Array.isArray(tools) ? output : tools) {
    const tool = HOSTED_TOOL.exec(textOf(member(item, "type")) ?? "")?.[1];
    if (!tool) continue;
    if (isWhole && tool === "web_search") {
      // Opening a page that a search found is free.
      if ((member(member(item, "action"), "type") ?? "search") === "search") addExtra(counts, "web_searches", 1);
    } else {
      addExtra(counts, isWhole && tool === "file_search" ? "storage_searches" : "other_tool_calls", 1);
    }
  }
}
