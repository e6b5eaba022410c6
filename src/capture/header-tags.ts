import { isUtf8 } from "node:buffer";
import type { IncomingHttpHeaders } from "node:http";
import { formDecoded, type Metadata, validMetadata } from "../record/tags.js";

type Pair = [key: string, value: string | undefined];

const NONE: Metadata = {};

/** The reference, the tags of `X-Trimset-Tags`, and those of a vendor's own tag headers that do not clash with them. */
export function metadataIn(headers: IncomingHttpHeaders, vendorPrefix: string | undefined): Metadata {
  const list = headers["x-trimset-tags"] as string | undefined;
  const reference = headers["x-trimset-external-ref"] as string | undefined;
  if (!list && !reference && !vendorPrefix) return NONE;
  const pairs = list ? pairsIn(list) : [];
  if (vendorPrefix) {
    const taken = new Set(pairs.map(([key, value]) => value !== undefined && key));
    for (const [header, value] of Object.entries(headers)) {
      const key = header.slice(vendorPrefix.length);
      if (header.startsWith(vendorPrefix) && !taken.has(key)) pairs.push([key, asUtf8(value as string)]);
    }
  }
  return validMetadata(pairs, reference && (asUtf8(reference) ?? null));
}

/** Reads `key=value, key=value`, URL-encoded. A value that cannot be decoded is undefined. */
export function pairsIn(list: string): Pair[] {
  return list.split(",").flatMap(pairOf);
}

function pairOf(item: string): Pair[] {
  // Not `trim()`: it would take the byte A0, which ends some UTF-8 characters, for a space.
  const pair = item.replace(/^[ \t]+|(?<![ \t])[ \t]+$/g, "");
  if (pair === "") return [];
  const equals = pair.indexOf("=");
  if (equals === -1) return [[pair, undefined]];
  return [[urlDecoded(pair.slice(0, equals)) ?? "", urlDecoded(pair.slice(equals + 1))]];
}

function urlDecoded(encoded: string): string | undefined {
  const text = asUtf8(encoded);
  return text === undefined ? undefined : formDecoded(text);
}

/** Node gives a header's bytes as Latin-1. */
function asUtf8(header: string): string | undefined {
  if (!/[\x80-\xff]/.test(header)) return header;
  const bytes = Buffer.from(header, "latin1");
  return isUtf8(bytes) ? bytes.toString() : undefined;
}
