import type { WireFormat } from "../format.js";
import { isObject, type JsonObject, textOf } from "../json.js";
import { systemone } from "./systemone.js";

/** Cloudflare: systemone, bare or under `input`, with the reply under `result`. */
export const cloudflare: WireFormat = {
  idHeaders: ["cf-ray"],
  appSetting: "CLOUDFLARE_BASE_URL={url}/client/v4",

  readRequest({ model, input, questions }, keysOf) {
    const request = isObject(input) && questions === undefined ? systemone.readRequest(input, keysOf) : undefined;
    return request?.questions && { ...request, model: textOf(model) ?? request.model };
  },

  readReply: (body, request, keysOf) => systemone.readReply(resultIn(body), request, keysOf),
  marksReply: ({ result }) => isObject(result),

  errorBody: ({ code, message }) => ({ success: false, result: null, errors: [{ code, message }], messages: [] }),
};

/** The reply inside the envelopes of Cloudflare, which puts a partner's in two, and of REAX. */
export function resultIn(body: JsonObject): JsonObject {
  let inner = body;
  while (isObject(inner.result) && inner.answers === undefined && inner.choices === undefined) inner = inner.result;
  return inner;
}
