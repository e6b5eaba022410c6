import { runJob } from "../../src/capture/reading/job.js";
import { createIdentifier } from "../../src/record/definition.js";
import { stateKeyFor } from "../../src/record/state-hash.js";

const identifier = createIdentifier();
const stateKey = stateKeyFor("trimset-test-secret-do-not-use", "0193f0a2-7c4e-7b1a-9d2e-5f6a7b8c9d0e");
const bytesOf = (body) =>
  Buffer.from(typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body));
const maxBytes = 32 << 20;

export function readRequest(body, format = "systemone", headers = {}) {
  return runJob({ kind: "request", format, stateKey, maxBytes, ...headers }, bytesOf(body), identifier);
}

export function readReply(requestBody, body, format = "systemone") {
  const request = readRequest(requestBody, format);
  if (request.unrecorded) return request;
  return runJob({ kind: "reply", format, request, maxBytes }, bytesOf(body), identifier);
}

export function readExchange(body) {
  return runJob({ kind: "exchange", stateKey, maxBytes }, bytesOf(body), identifier);
}
