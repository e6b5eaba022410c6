import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdir, readdir, rm, symlink } from "node:fs/promises";
import { connect, createServer, type Server } from "node:net";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf } from "../errors.js";

export interface FolderLock {
  release(): Promise<void>;
}

const ATTEMPTS = 8;
const MAX_SOCKET_PATH_BYTES = 100;

/**
 * Takes the lock called `name` on a folder, or gives undefined while a live process holds it.
 *
 * Each contender listens on a socket of its own and then looks for others that answer. The kernel closes a dead
 * process's socket, so a lock never goes stale, and no contender ever removes a live one's claim.
 */
export async function lockFolder(folder: string, name: string): Promise<FolderLock | undefined> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const own = `${name}.${randomBytes(4).toString("hex")}`;
  return withShortPath(resolve(folder), own, async (shortFolder) => {
    for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
      const server = createServer((socket) => socket.destroy()).listen(join(shortFolder, own));
      await once(server.unref(), "listening");
      const release = (): Promise<void> => close(server, join(folder, own));
      if (!(await hasLiveRival(shortFolder, name, own))) return { release };
      // Two that started together have both stepped back.
      await release();
      await sleep(Math.random() * 50);
    }
    return undefined;
  });
}

async function hasLiveRival(folder: string, name: string, own: string): Promise<boolean> {
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (!entry.isSocket() || entry.name === own || !entry.name.startsWith(`${name}.`)) continue;
    const socket = connect(join(folder, entry.name));
    try {
      await once(socket, "connect");
      socket.destroy();
      return true;
    } catch (error) {
      if (codeOf(error) !== "ECONNREFUSED" && codeOf(error) !== "ENOENT") return true;
      await rm(join(folder, entry.name), { force: true });
    }
  }
  return false;
}

async function close(server: Server, path: string): Promise<void> {
  await rm(path, { force: true });
  server.close();
}

/** A socket's path holds about 100 bytes, so a deep folder is reached through a link. */
export async function withShortPath<T>(
  folder: string,
  entry: string,
  work: (folder: string) => Promise<T>,
): Promise<T> {
  if (Buffer.byteLength(join(folder, entry)) <= MAX_SOCKET_PATH_BYTES) return work(folder);
  const link = `/tmp/decilog-${randomBytes(8).toString("hex")}`;
  await symlink(folder, link);
  try {
    return await work(link);
  } finally {
    await rm(link, { force: true });
  }
}
