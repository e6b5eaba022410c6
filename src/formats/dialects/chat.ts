import type { WireFormat } from "../format.js";
import { openaiDecisions } from "./openai-decisions.js";

/** An upstream with no dialect of decisions of its own, such as Anthropic or Reef. */
export const chat: WireFormat = {
  idHeaders: ["x-reef-agent-record-id", "x-request-id", "request-id"],
  tagHeaderPrefix: "x-reef-tag-",
  appSetting: "OPENAI_BASE_URL={url}/v1 ANTHROPIC_BASE_URL={url}",
  readRequest: () => undefined,
  readReply: () => undefined,
  errorBody: openaiDecisions.errorBody,
};
