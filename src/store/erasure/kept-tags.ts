import { eq } from "drizzle-orm";
import type { Config } from "../../config/types.js";
import type { Database } from "../connection/database.js";
import { settings } from "../schema/tables.js";

/** The `keep_tags` of each project that has any. */
export type KeptTags = ReadonlyMap<string, readonly string[]>;

const NAME = "keep_tags";

function keptTagsOf(projects: Config["projects"]): KeptTags {
  return new Map([...projects].flatMap(([name, { keepTags }]) => (keepTags ? [[name, keepTags]] : [])));
}

/** A `delete` that is run with only the database's URL must not erase what the proxy's config keeps. */
export async function publishKeptTags(database: Database, projects: Config["projects"]): Promise<void> {
  const value = JSON.stringify([...keptTagsOf(projects)]);
  await database.transaction(
    (tx) =>
      tx.insert(settings).values({ name: NAME, value }).onConflictDoUpdate({ target: settings.name, set: { value } }),
    { timeoutMs: 10_000 },
  );
}

/** By the command's config for the projects that it names, and by the proxy's for the rest. */
export async function readKeptTags(database: Database, config: Config): Promise<KeptTags> {
  const [row] = await database.transaction((tx) => tx.select().from(settings).where(eq(settings.name, NAME)));
  const published: [string, string[]][] = JSON.parse(row?.value ?? "[]");
  const isNamed = (project: string): boolean => config.file !== undefined && config.projects.has(project);
  return new Map([...published.filter(([project]) => !isNamed(project)), ...keptTagsOf(config.projects)]);
}
