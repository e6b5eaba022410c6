import { join } from "node:path";
import type { Config } from "../config/types.js";
import { messageOf, UserError } from "../errors.js";
import { type FolderLock, lockFolder } from "../spool/folder-lock.js";
import { Spool } from "../spool/spool.js";
import type { SpoolEvents } from "../spool/types.js";
import { loadSecret } from "./secret.js";

export interface DataFolder {
  lock: FolderLock;
  secret: string;
  spool: Spool;
}

export async function openDataFolder(config: Config, events: SpoolEvents): Promise<DataFolder> {
  const { dataDir } = config;
  let lock: FolderLock | undefined;
  try {
    lock = await lockFolder(dataDir, "serve");
    if (!lock)
      throw new UserError(
        `another decilog is already serving the data folder ${dataDir}. Stop it, or change \`data_dir\`.`,
      );
    const secret = await loadSecret(config);
    return { lock, secret, spool: await Spool.open(join(dataDir, "spool"), config.spoolMaxBytes, events) };
  } catch (error) {
    await lock?.release();
    if (error instanceof UserError) throw error;
    throw new UserError(`cannot use the data folder ${dataDir} (\`data_dir\`): ${messageOf(error)}`);
  }
}
