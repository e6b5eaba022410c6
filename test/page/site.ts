import { hash } from "node:crypto";
import { resolveConfig } from "../../src/config/resolve.js";
import { createLog } from "../../src/log.js";
import { pageRoutes } from "../../src/page/routes.js";
import { call, write } from "../sql/calls.js";
import { hasPostgres, openTestDatabase } from "../support/postgres.js";
import { pageOf } from "./read-page.js";

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

export const chat = (fields) => call([], { kind: "chat", ...fields });

/** The page's routes in this process, on an empty database. A key's secret is its name. */
export async function openSite(settings = {}) {
  const database = await openTestDatabase(hasPostgres ? "postgres" : "embedded");
  const configOf = ({ keys, ...rest }) =>
    resolveConfig({ ...rest, keys: keys?.map((key) => ({ ...key, sha256: hash("sha256", key.name) })) });
  let config = configOf(settings);
  const app = pageRoutes({
    database,
    proxyUrl: "http://proxy",
    currentConfig: () => config,
    log: await createLog("error"),
  });
  const send = (path, { headers, ...init } = {}) =>
    app.request(path, { ...init, headers: { host: "localhost", ...headers } });
  return {
    database,
    send,
    open: async (path, key?) => pageOf(await send(path, { headers: key && { authorization: `Bearer ${key}` } })),
    write: (project, ...calls) => {
      for (const { record } of calls.flat()) record.project = project;
      return write(database, ...calls);
    },
    configure(changed) {
      config = configOf(changed);
    },
    close: () => database.close(),
  };
}
