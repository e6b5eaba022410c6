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
    const waitingAudits = await waiting(tx, source, true, size + 1);
    // A busy gate's audits never run out, and say nothing of the decisions below its threshold.
    const audits = waitingAudits.length > size ? waitingAudits.slice(0, Math.floor(size / 2)) : waitingAudits;
    const room = size - audits.length;
    let drawn = await waiting(tx, source, false, room);
    if (drawn.length < room) {
      await drawMore(tx, source, room - drawn.length);
      drawn = await waiting(tx, source, false, room);
    }
    const items = await readItems(tx, config, [...new Set([...audits, ...drawn, ...waitingAudits])].slice(0, size));
    const decisions = items.map(({ decision_id, external_ref, link }) => ({ decision_id, external_ref, link }));
    return { section: source.section, decisions };
  });
}

async function waiting(tx: Transaction, source: Source, audits: boolean, most: number): Promise<string[]> {
  const rows = await tx.execute<{ decision_id: string }>(sql`
    select decision_id from ${drawsOf("section_draws", source)} and is_audit = ${audits} and asked_at is not null and label_index is null
    order by asked_at, place limit ${most}`);
  return rows.map((row) => row.decision_id);
}
