import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { messageOf } from "../../errors.js";
import { createLog } from "../../log.js";
import type { Database } from "../../store/connection/database.js";
import { openDatabaseToServe } from "../../store/connection/open.js";
import { DatabaseUnavailable } from "../../store/connection/unavailable.js";
import { migrate } from "../../store/schema/migrate.js";
import { databaseApp } from "./database-app.js";
import type { Order, SentReply, SentRequest, ThreadSettings } from "./messages.js";

const port = parentPort as MessagePort;
const settings = workerData as ThreadSettings;
const database = migratedFirst(openDatabaseToServe(settings.config));
const log = await createLog(settings.logLevel, settings.isTerminal);
const app = databaseApp({ currentConfig: () => settings.config, proxyUrl: settings.proxyUrl, database, log });

port.on("message", (order: Order) => {
  if (order === "close") void database.close().finally(() => process.exit());
  else if ("config" in order) settings.config = order.config;
  else void answer(order);
});

async function answer({ id, url, ...request }: SentRequest): Promise<void> {
  const response = await app.fetch(new Request(url, request));
  const body = response.body && (await response.arrayBuffer());
  const reply: SentReply = { id, status: response.status, headers: [...response.headers], body };
  port.postMessage(reply, body ? [body] : []);
}

/** As a command does, since the writer may not have reached the database yet. */
function migratedFirst(opened: Database): Database {
  let migrated: Promise<unknown> | undefined;
  return {
    async transaction(work, options) {
      migrated ??= migrate(opened).catch((error) => {
        migrated = undefined;
        throw error instanceof DatabaseUnavailable ? error : new DatabaseUnavailable(messageOf(error));
      });
      await migrated;
      return opened.transaction(work, options);
    },
    close: () => opened.close(),
  };
}
