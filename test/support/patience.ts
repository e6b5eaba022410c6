/** How long a test waits for something that must happen. Only a failure waits it out, so it suits a slow machine. */
export const PATIENCE_MS = 120_000;
