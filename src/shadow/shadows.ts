import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import type { Subscriber } from "../capture/call-events.js";
import type { Capture } from "../capture/capture.js";
import type { FinishedCall } from "../capture/finished-call.js";
import type { KeptRequest, RequestWish } from "../capture/kept-request.js";
import type { Shadow, Upstream } from "../config/types.js";
import { messageOf } from "../errors.js";
import { decodeWhole } from "../formats/body/decode.js";
import type { ThrottledLog } from "../log.js";
import type { Instruments } from "../metrics/instruments.js";
import type { Route } from "../proxy/tap.js";
import type { Database } from "../store/connection/database.js";
import { Allowances } from "./allowance.js";
import { Candidate } from "./candidate.js";
import { ShadowCounts } from "./counts.js";
import type { AppCall } from "./plan.js";
import { Sender } from "./sender.js";
import type { Skip } from "./skips.js";

const MAX_BODY_BYTES = 1024 * 1024;
/** For the requests of all the drawn calls that still wait for the app's reply. */
const MAX_KEPT_BYTES = 32 * MAX_BODY_BYTES;
const STOP_WAIT_MS = 2000;

interface Parts {
  capture: Capture;
  metrics: Instruments;
  database: Database;
  warn: ThrottledLog;
}

/** Draws calls for shadows, and hands each to its candidates once the app has its reply. */
export class Shadows implements Subscriber {
  /** A reload makes new shadows, and so new candidates. */
  private readonly candidates = new WeakMap<Shadow, Candidate>();
  private readonly following = new Set<Promise<unknown>>();
  private readonly sender: Sender;
  private readonly allowances: Allowances;
  private readonly counts: ShadowCounts;
  private readonly warn: ThrottledLog;
  private keptBytes = 0;

  constructor({ capture, metrics, database, warn }: Parts) {
    this.sender = new Sender(capture);
    this.allowances = new Allowances(database);
    this.counts = new ShadowCounts(metrics, warn);
    this.warn = warn;
  }

  finished({ record }: FinishedCall): undefined {
    if (record.failure_code === 429) this.sender.backOff(record);
  }

  /** The draw comes first, so that the other calls' bytes are never kept. */
  keepsRequest({ project }: Route): RequestWish | undefined {
    const drawn = project.shadows?.filter(({ share }) => Math.random() < share);
    if (!drawn?.length) return undefined;
    let bytes = 0;
    return {
      makeRoom: (more) => {
        bytes += more;
        this.keptBytes += more;
        return bytes <= MAX_BODY_BYTES && this.keptBytes <= MAX_KEPT_BYTES;
      },
      replied: (call, kept) => {
        this.keptBytes -= bytes;
        if (!call?.record.delivered || call.record.decisions.length === 0) return;
        const done: Promise<unknown> = this.follow(drawn, call, kept, bytes > MAX_BODY_BYTES)
          .catch((error) => this.warn("shadow", {}, `A shadow could not be made: ${messageOf(error)}`))
          .finally(() => this.following.delete(done));
        this.following.add(done);
      },
    };
  }

  async stop(): Promise<void> {
    const followed = Promise.all(this.following);
    const orLater = (): Promise<unknown> => Promise.race([followed, sleep(STOP_WAIT_MS, null, { ref: false })]);
    await orLater();
    await this.sender.stop();
    await orLater();
    // The spool writes a turn's records at its end.
    await nextTurn();
  }

  private async follow(drawn: Shadow[], call: FinishedCall, kept: KeptRequest, isTooLarge: boolean): Promise<void> {
    // The app's reply leaves first.
    await nextTurn();
    const { record } = call;
    let app: Promise<AppCall | Skip> | undefined;
    const asking = drawn.map(async (shadow) => {
      const candidate = this.candidateOf(shadow, kept.route);
      const positions = candidate.positionsWanted(record);
      if (positions.length === 0) return;
      app ??= readAppCall(call, kept);
      const read = isTooLarge ? "too_large" : await app;
      const result = typeof read === "string" ? read : await candidate.ask(read, positions);
      this.counts.add(record.project, shadow, positions.length, result);
    });
    await Promise.all(asking);
  }

  private candidateOf(shadow: Shadow, { config, project }: Route): Candidate {
    let candidate = this.candidates.get(shadow);
    if (!candidate) {
      const upstream = config.upstreams.get(shadow.upstream) as Upstream;
      candidate = new Candidate(shadow, upstream, this.sender, this.allowances.open(project, shadow, upstream));
      this.candidates.set(shadow, candidate);
    }
    return candidate;
  }
}

async function readAppCall({ record, request }: FinishedCall, { body, ...kept }: KeptRequest): Promise<AppCall | Skip> {
  if (!body) return "busy";
  // The request has been read once already, so only its size can make this fail.
  const bytes = await decodeWhole(body, kept.requestHeaders["content-encoding"], MAX_BODY_BYTES);
  return bytes ? { ...kept, record, format: request?.format, text: new TextDecoder().decode(bytes) } : "too_large";
}
