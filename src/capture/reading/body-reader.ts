import { SMALL_BYTES } from "../../formats/body/batches.js";
import { Budget } from "../../formats/body/byte-copy.js";
import type { ThrottledLog } from "../../log.js";
import { PagePool } from "../../record/canonical/page-pool.js";
import type { Job, Tools } from "./job.js";
import { Reading } from "./reading.js";
import { RecentRequests } from "./recent-requests.js";
import { Turns } from "./turns.js";
import { WorkerLane } from "./worker-lane.js";

/** Of `copy_max_mb`. States can give way, and what has the rest cannot. */
const STATES_SHARE = 3 / 16;
/** Once this much is in use, large uploads take turns. */
const CROWDED_SHARE = 1 / 32;
const EXCHANGE_INLINE_BYTES = 16 * 1024;
/** Larger bodies queue apart, so that they do not hold up the middling ones. */
const MIDDLING_BYTES = 1024 * 1024;
/** Proxied calls come first. But any lower, and a busy host would starve the thread past its deadline. */
const EXCHANGE_NICENESS = 5;

const HASH_LOST =
  "A call was recorded without its state_hash: the large states in flight exceed their share of `copy_max_mb`.";

/** Shares out `copy_max_mb` and the reading threads. Posted exchanges have their own of both. */
export class BodyReader {
  private readonly forCalls: Tools;
  private readonly forExchanges: Tools;
  private readonly lanes: WorkerLane[];

  constructor(copyMaxBytes: number, warn: ThrottledLog) {
    const pool = new PagePool(copyMaxBytes * STATES_SHARE, () => warn("state memory", {}, HASH_LOST));
    const [budget, exchangeBudget] = [new Budget(copyMaxBytes * (1 - STATES_SHARE)), new Budget(copyMaxBytes / 2)];
    const [middling, large] = [new WorkerLane({ budget, warn }), new WorkerLane({ budget, warn })];
    const exchanges = new WorkerLane({ budget: exchangeBudget, warn, niceness: EXCHANGE_NICENESS });
    this.lanes = [middling, large, exchanges];
    this.forCalls = {
      pool,
      budget,
      recent: { bodies: new RecentRequests(), outlines: new RecentRequests() },
      crowding: {
        heldBytes: () => pool.heldBytes + budget.usedBytes,
        fromBytes: copyMaxBytes * CROWDED_SHARE,
        turns: new Turns(),
      },
      thread: {
        aboveBytes: SMALL_BYTES,
        read: (job, bytes) => (bytes.length > MIDDLING_BYTES ? large : middling).read(job, bytes),
      },
    };
    this.forExchanges = {
      pool,
      budget: exchangeBudget,
      thread: { aboveBytes: EXCHANGE_INLINE_BYTES, read: (job, bytes) => exchanges.read(job, bytes) },
    };
  }

  get heldBytes(): number {
    return this.forCalls.pool.heldBytes + this.forCalls.budget.usedBytes + this.forExchanges.budget.usedBytes;
  }

  open<J extends Job>(job: J): Reading<J> {
    return new Reading(job, job.kind === "exchange" ? this.forExchanges : this.forCalls);
  }

  close(): void {
    for (const lane of this.lanes) lane.close();
  }
}
