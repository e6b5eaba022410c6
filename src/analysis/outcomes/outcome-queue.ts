import type { Config } from "../../config/types.js";
import type { Database } from "../../store/connection/database.js";
import { DatabaseUnavailable } from "../../store/connection/unavailable.js";
import { MAX_OUTCOMES, type StoredOutcomes } from "./read-outcome.js";
import { storeEach, summaryOf } from "./store-outcomes.js";

interface Waiting {
  sent: unknown[];
  resolve(reply: StoredOutcomes): void;
  reject(error: unknown): void;
}

/**
 * Gives `storeOutcomes` for many senders. The requests that arrive during a project's transaction share its next one,
 * in their order, so a commit is paid once for them all. Each is answered only after it.
 */
export function createOutcomeQueue(
  database: Database,
  currentConfig: () => Config,
): (project: string, sent: unknown[]) => Promise<StoredOutcomes> {
  const queues = new Map<string, Waiting[]>();

  async function drain(project: string, queue: Waiting[]): Promise<void> {
    while (queue.length > 0) {
      let room = MAX_OUTCOMES;
      const firstLeft = queue.findIndex(({ sent }, place) => {
        room -= sent.length;
        return room < 0 && place > 0;
      });
      const group = queue.splice(0, firstLeft < 0 ? queue.length : firstLeft);
      await store(project, group, queue);
    }
    queues.delete(project);
  }

  async function store(project: string, group: Waiting[], behind: Waiting[]): Promise<void> {
    try {
      const all = group.flatMap(({ sent }) => sent);
      const hidesWording = currentConfig().projects.get(project)?.hidesWording;
      const verdicts = await storeEach(database, project, all, { hidesWording });
      for (const { sent, resolve } of group) resolve(summaryOf(verdicts.splice(0, sent.length)));
    } catch (error) {
      // During an outage nobody waits out a second timeout. Any other error is only for the sender who caused it.
      const isOutage = error instanceof DatabaseUnavailable;
      if (isOutage) group.push(...behind.splice(0));
      for (const waiting of group) {
        if (isOutage || group.length === 1) waiting.reject(error);
        else await store(project, [waiting], behind);
      }
    }
  }

  return (project, sent) =>
    new Promise((resolve, reject) => {
      const waiting = { sent, resolve, reject };
      if (queues.get(project)?.push(waiting)) return;
      const queue = [waiting];
      queues.set(project, queue);
      setImmediate(drain, project, queue);
    });
}
