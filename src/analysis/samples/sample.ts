import { sql } from "drizzle-orm";
import type { z } from "zod";
import type { Config } from "../../config/types.js";
import type { Database, Transaction } from "../../store/connection/database.js";
import type { Section } from "../scope.js";
import { type DrawScope, drawMore, drawsOf, openSource, type Source } from "./draw.js";
import { readItems } from "./items.js";
import type { sampleReply } from "./request.js";

export type Sample = z.infer<typeof sampleReply> & { section: Section };

/** Up to `size` decisions to label: first those drawn before that still lack a label, then new ones. */
export function drawSample(database: Database, config: Config, request: DrawScope & { size: number }): Promise<Sample> {
  const { size, ...scope } = request;
  return database.transaction(async (tx) => {
    const source = await openSource(tx, scope);
    let { audits, drawn } = await unlabelled(tx, source);
    // A busy gate's audits never run out, and say nothing of the decisions below its threshold.
    const firstAudits = audits.length > size ? audits.slice(0, Math.floor(size / 2)) : audits;
    const room = size - firstAudits.length - drawn.length;
    if (room > 0) {
      await drawMore(tx, source, room);
      ({ drawn } = await unlabelled(tx, source));
    }
    const items = await readItems(tx, config, [...new Set([...firstAudits, ...drawn, ...audits])].slice(0, size));
    const decisions = items.map(({ decision_id, external_ref, link, question_name }) => ({
      decision_id,
      external_ref,
      link,
      // A family's members share a reference, so whoever labels must be told which is meant.
      ...(question_name !== source.section.question_name && { question_name }),
    }));
    return { section: source.section, decisions };
  });
}

/** The newest audits come first, so that a backlog does not delay the alarm. */
async function unlabelled(tx: Transaction, source: Source): Promise<Record<"audits" | "drawn", string[]>> {
  const rows = await tx.execute<{ decision_id: string; is_audit: boolean }>(sql`
    select decision_id, is_audit from ${drawsOf("section_draws", source)} and asked_at is not null and label_index is null
    order by asked_at, place`);
  const ids = (audits: boolean): string[] =>
    rows.filter((row) => row.is_audit === audits).map((row) => row.decision_id);
  return { audits: ids(true).reverse(), drawn: ids(false) };
}
