import { questionFinder } from "../analysis/questions/family.js";
import type { Shadow, Upstream } from "../config/types.js";
import type { CallRecord } from "../record/types.js";
import type { Allowance } from "./allowance.js";
import { type AppCall, planShadow } from "./plan.js";
import type { Sender } from "./sender.js";
import type { Skip } from "./skips.js";

/** Each candidate has its own bounds, so that one that hangs does not starve another. */
const MAX_CALLS = 64;
const MAX_BYTES = 16 * 1024 * 1024;

/** One entry of a project's `shadows`. */
export class Candidate {
  private readonly isWanted?: (name: string) => true | undefined;
  private calls = 0;
  private bytes = 0;

  constructor(
    readonly shadow: Shadow,
    private readonly upstream: Upstream,
    private readonly sender: Sender,
    /** Absent if it costs nothing. */
    private readonly allowance?: Allowance,
  ) {
    this.isWanted = shadow.questions && questionFinder(shadow.questions.map((name) => [name, true as const]));
  }

  /** Of the questions that the app's model answered or refused. */
  positionsWanted({ decisions }: CallRecord): number[] {
    const { isWanted } = this;
    const wanted = isWanted ? decisions.filter(([, , name]) => name !== null && isWanted(name)) : decisions;
    return wanted.map(([position]) => position);
  }

  /** Gives the shadow call's record, or why none was made. */
  async ask(app: AppCall, positions: number[]): Promise<CallRecord | Skip> {
    const { sender, upstream, allowance } = this;
    const bytes = app.text.length;
    if (sender.isBackingOff(upstream)) return "rate_limited";
    if (this.calls >= MAX_CALLS || this.bytes + bytes > MAX_BYTES) return "busy";
    const send = async (): Promise<CallRecord | Skip> => {
      const plan = planShadow(app, positions, upstream, this.shadow.model);
      return plan ? sender.send(plan) : "untranslatable";
    };
    this.calls++;
    this.bytes += bytes;
    try {
      return await (allowance ? allowance.pay(send) : send());
    } finally {
      this.calls--;
      this.bytes -= bytes;
    }
  }
}
