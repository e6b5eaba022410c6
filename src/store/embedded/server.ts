import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import postgres, { type Sql } from "postgres";
import { codeOf, messageOf } from "../../errors.js";
import { withShortPath } from "../../spool/folder-lock.js";
import { CLIENT_OPTIONS, type Server } from "../connection/server.js";
import { DatabaseUnavailable, DatabaseUnusable } from "../connection/unavailable.js";
import { embeddedFolder, type Host, SOCKET_NAME, startHost } from "./host.js";

const NOBODY_LISTENS = ["ENOENT", "ECONNREFUSED", "ECONNRESET"];
const OTHER_HOST_WAIT_MS = 120_000;

export interface EmbeddedServer extends Server {
  connect(applicationName?: string): Sql;
}

/** The embedded database in a data folder: another process's if one is running it, else this one's own. */
export function embeddedServer(folder: string, closeWithinMs?: number): EmbeddedServer {
  const dataDir = resolve(folder);
  const name = `embedded database in ${embeddedFolder(dataDir)}`;
  let host: Host | undefined;
  let finding: Promise<void> | undefined;
  let closed = false;

  function dial(): Promise<Socket> {
    return withShortPath(dataDir, SOCKET_NAME, async (shortFolder) => {
      const socket = connect(join(shortFolder, SOCKET_NAME));
      await once(socket, "connect");
      return socket;
    });
  }

  async function isServed(): Promise<boolean> {
    try {
      (await dial()).destroy();
      return true;
    } catch (error) {
      if (NOBODY_LISTENS.includes(codeOf(error) ?? "")) return false;
      throw error;
    }
  }

  async function findHost(): Promise<void> {
    for (const started = performance.now(); !closed && !(await isServed()); ) {
      const own = await startHost(dataDir);
      host = own ?? host;
      if (own) return;
      // Another process has the lock, and is starting or stopping.
      if (performance.now() - started > OTHER_HOST_WAIT_MS) {
        throw new DatabaseUnavailable(`another process holds the ${name} and does not answer`);
      }
      await sleep(50);
    }
  }

  function start(): Promise<void> {
    finding ??= findHost()
      .catch((error) => {
        if (error instanceof DatabaseUnavailable) throw error;
        const Failure = /ENOSPC|No space left/.test(messageOf(error)) ? DatabaseUnavailable : DatabaseUnusable;
        throw new Failure(`cannot open the ${name}: ${messageOf(error)}`);
      })
      .finally(() => {
        finding = undefined;
      });
    return finding;
  }

  // Every setting is spelled out, so that PG* variables meant for another server have no say.
  const target = { host: "localhost", user: "postgres", database: "postgres", ssl: false, connect_timeout: 0 };
  const socket = (): Promise<Socket> => start().then(dial);
  return {
    name,
    // A host that is closing dismisses those who wait, and one of them takes over.
    attempts: 20,
    hasTimers: false,
    start,
    connect: (application_name = "decilog") =>
      postgres({ ...CLIENT_OPTIONS, ...target, socket, connection: { application_name } }),
    async close() {
      closed = true;
      await finding?.catch(() => {});
      await host?.close(closeWithinMs);
    },
  };
}
