import { once } from "node:events";
import { chmod, rm } from "node:fs/promises";
import { createServer } from "node:net";
import { join } from "node:path";
import { lockFolder, withShortPath } from "../../spool/folder-lock.js";
import { Client } from "./client.js";
import { Engine } from "./engine.js";
import { Session } from "./session.js";

/** The name that `psql -h <folder>` looks for. */
export const SOCKET_NAME = ".s.PGSQL.5432";

const MAINTAIN_EVERY_MS = 15_000;

export const embeddedFolder = (dataDir: string): string => join(dataDir, "postgres");

export interface Host {
  /** Lets the transactions already asked for finish, for as long as `withinMs` if given. */
  close(withinMs?: number): Promise<void>;
}

/**
 * Runs the embedded database and serves it on a Unix socket, or gives undefined if another process does. When the
 * engine ends, for whatever reason, so does the host; the next process to want a connection starts another.
 */
export async function startHost(dataDir: string): Promise<Host | undefined> {
  const lock = await lockFolder(dataDir, "postgres.lock");
  if (!lock) return undefined;
  const engine = new Engine(embeddedFolder(dataDir));
  const session = new Session(engine);
  const clients = new Map<number, Client>();
  let lastId = 0;

  const server = createServer(async (socket) => {
    const id = ++lastId;
    const client = new Client(socket, session);
    clients.set(id, client);
    await client.serve(id, (named) => clients.get(named)?.cancel());
    clients.delete(id);
  });
  // These fail only when the engine has ended, which `ended` deals with.
  const inTurn = (work: () => Promise<boolean>): void => void session.lend({}, work).catch(() => {});
  let maintenance: NodeJS.Timeout | undefined;
  const ended = engine.ended.then(async () => {
    clearInterval(maintenance);
    server.close();
    for (const client of clients.values()) client.dismiss("57P01", "the embedded database has stopped");
    await lock.release();
  });

  try {
    await engine.started;
    const path = join(dataDir, SOCKET_NAME);
    await rm(path, { force: true });
    await withShortPath(dataDir, SOCKET_NAME, (folder) => once(server.listen(join(folder, SOCKET_NAME)), "listening"));
    // There is no password: whoever can open the socket is the superuser.
    await chmod(path, 0o600);
  } catch (error) {
    engine.kill();
    await ended;
    throw error;
  }
  maintenance = setInterval(() => inTurn(() => engine.run("maintain")), MAINTAIN_EVERY_MS).unref();

  return {
    async close(withinMs) {
      const deadline = withinMs === undefined ? undefined : setTimeout(() => engine.kill(), withinMs);
      // The session is never handed on, so a client behind this in the queue is dismissed before it has begun.
      inTurn(async () => {
        await engine.run("maintain");
        await engine.run("close");
        engine.kill();
        await ended;
        return true;
      });
      await ended;
      clearTimeout(deadline);
    },
  };
}
