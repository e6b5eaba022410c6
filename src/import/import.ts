import { sql } from "drizzle-orm";
import { readWhole } from "../capture/reading/whole.js";
import { DEFAULT_MAX_BODY_BYTES } from "../config/resolve.js";
import type { Config, Project } from "../config/types.js";
import { UserError } from "../errors.js";
import { REJECTIONS } from "../formats/format.js";
import { definitionJson, type IdentifiedQuestion } from "../record/definition.js";
import { exchangeRecord } from "../record/exchange-record.js";
import { millisecondOf } from "../record/ids.js";
import { stateKeyFor } from "../record/state-hash.js";
import type { CallRecord } from "../record/types.js";
import type { Database } from "../store/connection/database.js";
import { allowErasedIdsAgain } from "../store/erasure/erased-ids.js";
import { writeBatch } from "../store/ingest/write-batch.js";
import { byteLinesOf } from "./byte-lines.js";
import { type DateReader, parseLine, tidied } from "./line.js";
import { LineIds } from "./line-ids.js";

const BATCH_LINES = 2000;
const BATCH_BYTES = 8 * 1024 * 1024;
/** A log may open with other text. A file that is all other text gets one message, and not one for each line. */
const MAX_LINES_BEFORE_JSON = 30;
const DAY_MS = 86_400_000;

interface ImportOptions {
  project: Project;
  readDate: DateReader;
  /** Without it, the calls get no `state_hash`. */
  secret: string | undefined;
}

export interface Progress {
  stored: number;
  duplicates: number;
  rejected: number;
  /** These three are among the stored. */
  unpriced: number;
  undated: number;
  expired: number;
  messages: { line: number; message: string }[];
}

interface Batch {
  calls: { record: CallRecord; isUndated: boolean; isExpired: boolean }[];
  definitions: Map<string, IdentifiedQuestion>;
  messages: Progress["messages"];
  lines: number;
  bytes: number;
}

const newBatch = (): Batch => ({ calls: [], definitions: new Map(), messages: [], lines: 0, bytes: 0 });

/** Stores a file's exchanges, and tells of each batch once it is committed. */
export async function* importExchanges(
  database: Database,
  config: Config,
  file: string,
  { project, readDate, secret }: ImportOptions,
): AsyncGenerator<Progress> {
  const maxBytes = project.maxBodyBytes ?? DEFAULT_MAX_BODY_BYTES;
  const stateKey = stateKeyFor(secret ?? "", project.name);
  const job = { kind: "exchange", stateKey, hidesWording: project.hidesWording, maxBytes } as const;
  const ids = new LineIds(database, project.name);
  const keptSince = Date.now() - (config.retentionDays ?? Number.POSITIVE_INFINITY) * DAY_MS;
  let hasJson = false;

  /** Throws a RangeError that says why the line is rejected. */
  async function add(batch: Batch, line: number, bytes: Buffer | undefined): Promise<void> {
    if (!bytes) throw new RangeError(`it is over ${maxBytes} bytes (projects.${project.name}.proxy_max_body_mb)`);
    const parsed = parseLine(bytes);
    hasJson = true;
    const { json, fields } = tidied(parsed, readDate);
    const exchange = await readWhole(job, Buffer.from(json));
    if ("unrecorded" in exchange) throw new RangeError(exchange.cause);
    const built = exchangeRecord(exchange, { project, upstreams: config.upstreams, arrivedAt: Date.now() });
    if ("unrecorded" in built) throw new RangeError(built.cause);

    const { record, dropped = [] } = built;
    record.request_id = exchange.requestId ?? (await ids.idOf(fields, exchange.ts));
    if (!secret) record.state_hash = undefined;
    const isExpired = millisecondOf(record.request_id) < keptSince;
    batch.calls.push({ record, isUndated: !exchange.requestId && exchange.ts === undefined, isExpired });
    for (const question of exchange.reply.definitions) batch.definitions.set(question.questionId, question);
    const lacks = [...new Set(exchange.reply.rejections)].map((reason) => `a question: ${REJECTIONS[reason]}`);
    for (const lack of [...lacks, ...dropped.map(({ kind, cause }) => `a bad ${kind}: ${cause}`)]) {
      batch.messages.push({ line, message: `kept without ${lack}` });
    }
  }

  let batch = newBatch();
  let isEmpty = true;
  for await (const { number: line, bytes } of byteLinesOf(file, maxBytes)) {
    if (bytes && bytes.length < 1024 && bytes.toString().trim() === "") continue;
    isEmpty = false;
    await add(batch, line, bytes).catch((error) => {
      if (!(error instanceof RangeError)) throw error;
      batch.messages.push({ line, message: error.message });
    });
    if (!hasJson && bytes && batch.lines === MAX_LINES_BEFORE_JSON) {
      const [first] = batch.messages;
      throw new UserError(`the file is not JSON Lines. Line ${first?.line}: ${first?.message}`);
    }
    batch.bytes += bytes?.length ?? 0;
    if (++batch.lines < BATCH_LINES && batch.bytes < BATCH_BYTES) continue;
    yield await store(database, batch);
    batch = newBatch();
  }
  if (isEmpty) throw new UserError("the file is empty");
  yield await store(database, batch);
}

async function store(database: Database, { calls, definitions, messages, lines }: Batch): Promise<Progress> {
  const before = await storedAmong(database, calls);
  const fresh = calls.filter(({ record }) => !before.has(record.request_id) && before.add(record.request_id));
  await allowErasedIdsAgain(
    database,
    fresh.map(({ record }) => record.request_id),
  );
  await writeBatch(database, {
    records: fresh.map(({ record }) => JSON.stringify(record)),
    definitions: [...definitions.values()].map(definitionJson),
  });
  return {
    stored: fresh.length,
    duplicates: calls.length - fresh.length,
    rejected: lines - calls.length,
    unpriced: fresh.filter(({ record }) => record.cost_usd === undefined).length,
    undated: fresh.filter(({ isUndated }) => isUndated).length,
    expired: fresh.filter(({ isExpired }) => isExpired).length,
    messages,
  };
}

async function storedAmong(database: Database, calls: Batch["calls"]): Promise<Set<string>> {
  const ids = `{${calls.map(({ record }) => record.request_id)}}`;
  const rows = await database.transaction(
    (tx) => tx.execute<{ request_id: string }>(sql`select request_id from calls_by_id(${ids}::uuid[])`),
    { readOnly: true },
  );
  return new Set(rows.map(({ request_id }) => request_id));
}
