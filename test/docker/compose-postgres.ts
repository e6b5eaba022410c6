import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { hasPostgres, startPostgres } from "../support/postgres.js";
import { findProgram } from "../support/programs.js";

const psql = findProgram("psql");
export const hasComposePostgres = hasPostgres && psql !== undefined;

export const PASSWORD = "it's a/p@ss$word";

/** A cluster set up as docker-compose.yml sets up its own. */
export async function startComposePostgres() {
  const postgres = await startPostgres({ settings: { fsync: "off" } });
  const env = { PATH: process.env.PATH, DECILOG_DB_PASSWORD: PASSWORD, GRAFANA_DB_PASSWORD: PASSWORD };
  const args = ["--no-psqlrc", "--set=ON_ERROR_STOP=1", "--file=docker/roles.sql", postgres.url];
  await promisify(execFile)(psql, args, { env });
  const urlAs = (role) => `postgres://${role}:${encodeURIComponent(PASSWORD)}@127.0.0.1:${postgres.port}/postgres`;
  return { port: postgres.port, decilogUrl: urlAs("decilog"), grafanaUrl: urlAs("grafana"), close: postgres.close };
}
