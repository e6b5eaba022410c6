import type { Project } from "../config/types.js";
import { REJECTIONS } from "../formats/format.js";
import type { Unrecorded } from "../formats/unrecorded.js";
import type { ThrottledLog } from "../log.js";
import type { Metrics } from "../metrics/metrics.js";
import { buildRecord, type CallFacts } from "../record/call-record.js";
import type { ReplySummary } from "../record/reply-summary.js";
import type { RequestSummary } from "../record/request-summary.js";
import { stateKeyFor } from "../record/state-hash.js";
import type { OnDropped } from "../record/tags.js";
import type { Spool } from "../spool/spool.js";
import type { BodyReader } from "./reading/body-reader.js";

/** Where every source of calls ends: turns what was read into a spooled record, and counts and logs the rest. */
export class Recorder {
  private readonly stateKeys = new WeakMap<Project, Uint8Array>();

  constructor(
    readonly reader: BodyReader,
    private readonly spool: Spool,
    private readonly metrics: Metrics,
    private readonly warn: ThrottledLog,
    private readonly secret: string,
  ) {}

  stateKey(project: Project): Uint8Array {
    let key = this.stateKeys.get(project);
    if (!key) {
      // A copy, so that sending it to a thread sends nothing else of Node's buffer pool.
      key = Uint8Array.from(stateKeyFor(this.secret, project.name));
      this.stateKeys.set(project, key);
    }
    return key;
  }

  /** Resolves once the record is in the spool, with false if it had to be dropped. */
  record(facts: CallFacts, request: RequestSummary, reply: ReplySummary): Promise<boolean> {
    const record = buildRecord(facts, request, reply);
    const { upstream } = record;
    const meter = this.metrics.upstream(upstream);
    meter.recorded(record);
    for (const reason of reply.rejections) {
      meter.rejected(reason);
      this.warn(`${upstream} ${reason}`, { upstream, reason }, `A question got no row: ${REJECTIONS[reason]}.`);
    }
    return this.spool.append(JSON.stringify(record), record.decisions.length, reply.definitions);
  }

  unrecorded(upstream: string, { unrecorded: reason, cause }: Unrecorded): void {
    this.metrics.upstream(upstream).unrecorded(reason);
    if (reason === "not_a_decision") return;
    this.warn(`${upstream} ${reason}`, { upstream, reason }, `A call was not recorded: ${cause}.`);
  }

  onDroppedFor(upstream: string): OnDropped {
    return (kind, cause) => {
      this.metrics.upstream(upstream).metadataDropped(kind);
      this.warn(`${upstream} ${cause}`, { upstream, kind }, `A call was recorded without a bad ${kind}: ${cause}.`);
    };
  }
}
