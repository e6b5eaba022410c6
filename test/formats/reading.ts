import { readWhole } from "../../src/capture/reading/whole.js";
import { stateKeyFor } from "../../src/record/state-hash.js";

const stateKey = stateKeyFor("trimset-test-secret-do-not-use", "0193f0a2-7c4e-7b1a-9d2e-5f6a7b8c9d0e");
const bytesOf = (body) =>
  Buffer.from(typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body));
const maxBytes = 32 << 20;

export function readRequest(body, format = "systemone", headers = {}) {
  return readWhole({ kind: "request", format, stateKey, maxBytes, ...headers }, bytesOf(body));
}

export function readReply(requestBody, body, format = "systemone") {
  const request = readRequest(requestBody, format);
  if (request.unrecorded) return request;
  return readWhole({ kind: "reply", request, maxBytes }, bytesOf(body));
}

export function readExchange(body) {
  return readWhole({ kind: "exchange", stateKey, maxBytes }, bytesOf(body));
}
