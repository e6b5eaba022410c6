import type { WireFormat } from "../format.js";
import { isObject, member, textOf } from "../json.js";
import { systemone } from "./systemone.js";

/** REAX: systemone inside an optional signed envelope. Signatures are neither checked nor stored. */
export const reax: WireFormat = {
  idHeaders: ["x-request-id"],
  appSetting: "{url}",

  readRequest({ request, questions }, keysOf) {
    const inner = isObject(request) && questions === undefined ? systemone.readRequest(request, keysOf) : undefined;
    return inner?.questions && inner;
  },

  readReply(body, request, keysOf) {
    // Response v1 wraps a `result` that names a revision; v2 is flat and names only a manifest.
    const result = isObject(body.result) ? body.result : body;
    const reply = systemone.readReply(result, request, keysOf);
    const revision = textOf(result.model_revision) ?? textOf(body.manifest_sha256);
    if (reply && revision) reply.model = `${textOf(result.model) ?? request.model ?? ""}@${revision}`;
    return reply;
  },

  marksReply: ({ manifest_sha256, result }) => (manifest_sha256 ?? member(result, "model_revision")) !== undefined,
  errorBody: systemone.errorBody,
};
