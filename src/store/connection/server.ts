import postgres, { type Options, type Sql } from "postgres";
import { messageOf } from "../../errors.js";
import { DatabaseUnusable } from "./unavailable.js";
import { urlForDriver } from "./url.js";

/** Where connections come from: a Postgres named by a URL, or the embedded one. */
export interface Server {
  /** For messages, so never with a password. */
  name: string;
  /** How often to try a new connection that fails before any work was sent on it. */
  attempts: number;
  /** Whether it can time out a statement or an idle transaction itself. */
  hasTimers: boolean;
  /** Awaited before the first transaction, outside its deadline. */
  start?(): Promise<void>;
  connect(): Sql;
  close?(): Promise<void>;
}

/** Nothing here leaves state in the session, so PgBouncer's transaction mode works. */
export const CLIENT_OPTIONS: Options<Record<string, never>> = {
  max: 1,
  prepare: false,
  fetch_types: false,
  connect_timeout: 5,
  idle_timeout: 60,
  keep_alive: 15,
  onnotice: () => {},
  connection: { application_name: "decilog" },
};

export function serverAt(url: string): Server {
  const driverUrl = urlForDriver(url);
  const create = (): Sql => {
    try {
      return postgres(driverUrl, CLIENT_OPTIONS);
    } catch (error) {
      throw new DatabaseUnusable(`the database URL cannot be used: ${messageOf(error)}`);
    }
  };
  const { host, port, path, database } = create().options;
  return {
    name: `database "${database}" at ${path || `${host[0]}:${port[0]}`}`,
    attempts: 1,
    hasTimers: true,
    connect: create,
  };
}
