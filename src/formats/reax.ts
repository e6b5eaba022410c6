import type { WireFormat } from "./format.js";
import { isObject, textOf } from "./json.js";
import { systemone } from "./systemone.js";

/** REAX: systemone inside an optional signed envelope. Signatures are neither checked nor stored. */
export const reax: WireFormat = {
  ...systemone,
  idHeaders: ["x-request-id"],
  appSetting: "{url}",

  readRequest(body, keysOf) {
    const request = systemone.readRequest(isObject(body.request) ? body.request : body, keysOf);
    return request?.questions ? request : undefined;
  },

  readReply(body, request, keysOf) {
    // Response v1 wraps a `result` that names a revision; v2 is flat and names only a manifest.
    const result = isObject(body.result) ? body.result : body;
    const reply = systemone.readReply(result, request, keysOf);
    const revision = textOf(result.model_revision) ?? textOf(body.manifest_sha256);
    if (reply && revision) reply.model = `${reply.model ?? request.model ?? ""}@${revision}`;
    return reply;
  },
};
