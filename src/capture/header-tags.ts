import { isUtf8 } from "node:buffer";
import type { IncomingHttpHeaders } from "node:http";
import { type OnDropped, validReference, validTags } from "../record/tags.js";

type Pair = [key: string, value: string | undefined];

/** The tags of `X-Trimset-Tags`, then those of the format's own tag headers that do not clash with them. */
export function tagsIn(
  headers: IncomingHttpHeaders,
  vendorPrefix: string | undefined,
  onDropped: OnDropped,
): Record<string, string> | undefined {
  const list = headers["x-trimset-tags"] as string | undefined;
  if (!list && !vendorPrefix) return undefined;
  const pairs = (list ?? "").split(",").flatMap(pairOf);
  if (vendorPrefix) {
    const taken = new Set(pairs.map(([key, value]) => value !== undefined && key));
    for (const [header, value] of Object.entries(headers)) {
      const key = header.slice(vendorPrefix.length);
      if (header.startsWith(vendorPrefix) && !taken.has(key)) pairs.push([key, asUtf8(value as string)]);
    }
  }
  return validTags(pairs, onDropped);
}

export function referenceIn(headers: IncomingHttpHeaders, onDropped: OnDropped): string | undefined {
  const reference = headers["x-trimset-external-ref"] as string | undefined;
  return reference ? validReference(asUtf8(reference), onDropped) : undefined;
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
  if (text === undefined || !/[%+]/.test(text)) return text;
  try {
    return decodeURIComponent(text.replaceAll("+", " "));
  } catch {
    return undefined;
  }
}

/** Node gives a header's bytes as Latin-1. */
function asUtf8(header: string): string | undefined {
  if (!/[\x80-\xff]/.test(header)) return header;
  const bytes = Buffer.from(header, "latin1");
  return isUtf8(bytes) ? bytes.toString() : undefined;
}
