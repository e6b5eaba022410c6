import { sql } from "drizzle-orm";
import type { Config } from "../config/types.js";
import { codeOf, messageOf, type UserError } from "../errors.js";
import type { Database, Transaction, TransactionOptions } from "./connection/database.js";
import { DatabaseUnavailable, DatabaseUnusable } from "./connection/unavailable.js";
import { publishKeptTags } from "./erasure/kept-tags.js";
import { migrate } from "./schema/migrate.js";
import { isDatabasesSecret, SECRET_MISMATCH } from "./secret-check.js";
import type { StoreOptions } from "./types.js";

const PROBE_AFTER_MS = 2000;
const PROBE_TIMEOUT_MS = 10_000;

/** The running proxy's hold on its database: it migrates on contact, knows whether writes work, and says when that changes. */
export class WatchedDatabase implements Database {
  readonly rejected: Promise<UserError>;
  #reject!: (error: UserError) => void;
  readonly #firstContact: Promise<void>;
  #migrated = false;
  #closed = false;
  /** Undefined until the first attempt has ended. */
  #up?: boolean;
  #trouble?: { message: string; code?: string; since: number };
  #workedAt = Number.NEGATIVE_INFINITY;
  #secretMismatch?: boolean;
  #publishedProjects?: Config["projects"];

  constructor(
    private readonly database: Database,
    private readonly options: Pick<StoreOptions, "currentConfig" | "secretFingerprint" | "log" | "events">,
  ) {
    this.rejected = new Promise((resolve) => {
      this.#reject = resolve;
    });
    this.#firstContact = this.#prepare().then(
      () => this.#worked(),
      (error) => {
        if (!(error instanceof DatabaseUnusable)) return this.#failed(error);
        this.#closed = true;
        this.#reject(error);
      },
    );
  }

  get isUp(): boolean {
    return this.#up === true;
  }

  async transaction<T>(work: (tx: Transaction) => Promise<T>, options?: TransactionOptions): Promise<T> {
    await this.#firstContact;
    if (!this.#migrated) throw new DatabaseUnavailable(this.#trouble?.message ?? "the database is not migrated yet");
    return this.database.transaction(work, options);
  }

  /** Runs a write, and takes its outcome as the database's state. Gives whether it worked. */
  async attempt(write: (database: Database) => Promise<void>): Promise<boolean> {
    await this.#firstContact;
    if (this.#closed) return false;
    try {
      // What answers after an outage may be a restored or an empty database.
      if (!this.#up) await this.#prepare();
      else if (this.#publishedProjects !== this.options.currentConfig().projects) await this.#publishProjects();
      await write(this.database);
      this.#worked();
      return true;
    } catch (error) {
      this.#failed(error);
      return false;
    }
  }

  /** Keeps the state true while there is nothing to write. */
  async probe(): Promise<boolean> {
    if (this.#up && performance.now() - this.#workedAt < PROBE_AFTER_MS) return true;
    return this.attempt(async (database) => {
      if (database.ping) return database.ping();
      const ask = sql`select current_setting('transaction_read_only')::boolean as read_only`;
      const [row] = await database.transaction((tx) => tx.execute(ask), { timeoutMs: PROBE_TIMEOUT_MS });
      if (row?.read_only) throw new DatabaseUnavailable("the database is read-only", "25006");
    });
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.database.close();
  }

  async #prepare(): Promise<void> {
    const { log, events, secretFingerprint } = this.options;
    const applied = await migrate(this.database);
    this.#migrated = true;
    if (applied.length > 0) log.info({ migrations: applied }, "migrated the database");
    await this.#publishProjects();
    const mismatch = !(await isDatabasesSecret(this.database, secretFingerprint));
    if (mismatch === this.#secretMismatch) return;
    this.#secretMismatch = mismatch;
    events.secretMismatch(mismatch);
    if (mismatch) log.error(SECRET_MISMATCH);
  }

  async #publishProjects(): Promise<void> {
    const { projects } = this.options.currentConfig();
    await publishKeptTags(this.database, projects);
    this.#publishedProjects = projects;
  }

  #worked(): void {
    this.#workedAt = performance.now();
    if (this.#up) return;
    this.#up = true;
    this.options.events.databaseUp(true);
    if (!this.#trouble) return;
    const seconds = Math.round((performance.now() - this.#trouble.since) / 1000);
    this.options.log.info(`the database takes writes again after ${seconds} s`);
    this.#trouble = undefined;
  }

  #failed(error: unknown): void {
    if (this.#closed) return;
    const code = codeOf(error);
    const message =
      error instanceof DatabaseUnavailable ? error.message : `the database refuses writes: ${messageOf(error)}`;
    if (!this.#trouble || this.#trouble.code !== code) {
      this.options.log.warn({ code }, `${message}; records wait on disk`);
    }
    this.#trouble = { message, code, since: this.#trouble?.since ?? performance.now() };
    if (this.#up !== false) this.options.events.databaseUp(false);
    this.#up = false;
  }
}
