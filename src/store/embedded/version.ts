/** The Postgres inside the pinned PGlite. A folder opens only in the major version that made it. */
export const POSTGRES_MAJOR = "19";
