import type { ExtractTablesWithRelations } from "drizzle-orm";
import { drizzle, type PostgresJsTransaction } from "drizzle-orm/postgres-js";
import type { Sql } from "postgres";
import { codeOf } from "../../errors.js";
import { driverError, isTemporary, unavailable } from "./error-kinds.js";
import { Pool } from "./pool.js";
import type { Server } from "./server.js";
import { DatabaseUnavailable } from "./unavailable.js";

type NoSchema = Record<string, never>;
export type Transaction = PostgresJsTransaction<NoSchema, ExtractTablesWithRelations<NoSchema>>;

export interface TransactionOptions {
  /** For the whole transaction, the wait for a connection included. 0 is no limit. */
  timeoutMs?: number;
  readOnly?: boolean;
}

export interface Database {
  /**
   * Runs `work` once, with `decilog` on the search path and UTC as the time zone. Throws the driver's error, or
   * `DatabaseUnavailable`, after which the transaction may or may not have committed.
   */
  transaction<T>(work: (tx: Transaction) => Promise<T>, options?: TransactionOptions): Promise<T>;
  /** Where a transaction would have to wait its turn: sees that the server runs, with none. */
  ping?(): Promise<void>;
  close(): Promise<void>;
}

const DEFAULT_TIMEOUT_MS = 30_000;
const MAX_CONNECTIONS = 8;

export function connectTo(server: Server): Database {
  const pool = new Pool(server.connect, MAX_CONNECTIONS);
  let started = false;
  let closed = false;

  async function run<T>(work: (tx: Transaction) => Promise<T>, options: Settings, ended: AbortSignal): Promise<T> {
    for (let attemptsLeft = server.attempts; ; ) {
      if (closed || ended.aborted) throw new DatabaseUnavailable(`the ${server.name} was closed`);
      const { client, reused } = pool.borrow();
      let begun = false;
      const hangUp = (): void => pool.discard(client);
      ended.addEventListener("abort", hangUp);
      try {
        return await inTransaction(client, options, (tx) => {
          begun = true;
          return work(tx);
        });
      } catch (thrown) {
        const error = driverError(thrown);
        const wroteInReadOnly = options.readOnly && codeOf(error) === "25006";
        if (begun && (wroteInReadOnly || !isTemporary(error))) throw error;
        pool.discard(client);
        // A connection that died while idle says nothing about the server.
        if (begun || error instanceof DatabaseUnavailable || (!reused && --attemptsLeft === 0))
          throw unavailable(server.name, error);
      } finally {
        ended.removeEventListener("abort", hangUp);
        pool.giveBack(client);
      }
    }
  }

  return {
    async transaction(work, { timeoutMs = DEFAULT_TIMEOUT_MS, readOnly = false } = {}) {
      if (!started) await server.start?.();
      started = true;
      const deadline = new AbortController();
      const ended = deadline.signal;
      const expire = (): void =>
        deadline.abort(
          new DatabaseUnavailable(`the ${server.name} did not finish within ${timeoutMs / 1000} s`, "57014"),
        );
      const timer = timeoutMs > 0 ? setTimeout(expire, timeoutMs) : undefined;
      return new Promise((resolve, reject) => {
        ended.addEventListener("abort", () => reject(ended.reason));
        pool
          .inTurn(() => run(work, { timeoutMs: server.hasTimers ? timeoutMs : 0, readOnly }, ended))
          .then(resolve, reject)
          .finally(() => clearTimeout(timer));
      });
    },
    async close() {
      closed = true;
      await pool.close();
      await server.close?.();
    },
  };
}

type Settings = Required<TransactionOptions>;

function inTransaction<T>(client: Sql, options: Settings, work: (tx: Transaction) => Promise<T>): Promise<T> {
  // The server's own timeouts free the locks of a client that it can no longer hear.
  const limit = Math.ceil(options.timeoutMs);
  return drizzle(client).transaction(async (tx) => {
    await tx.execute(`
      set local search_path = decilog, public; set local time zone 'UTC'; set local datestyle = 'ISO';
      set local statement_timeout = ${limit}; set local idle_in_transaction_session_timeout = ${limit};
      set transaction isolation level read committed${options.readOnly ? ", read only" : ""}`);
    return work(tx);
  });
}
