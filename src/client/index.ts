import { messageOf } from "../errors.js";
import { idText } from "../formats/json.js";
import { decisionId, MAX_QUESTIONS, mintRequestId } from "../record/ids.js";
import { asAction } from "./actions.js";
import { type Actions, Endpoint } from "./post.js";
import { type QueueOptions, SendQueue } from "./queue.js";
import { countAnswered, countAsked, snapshot } from "./snapshot.js";
import type { Client, ClientOptions, Drop, Exchange, Ids, InstrumentOptions } from "./types.js";

export type { Action } from "../record/types.js";
export { actionIn } from "./actions.js";
export type { Client, ClientOptions, Drop, Exchange, Ids, InstrumentOptions, Outcome, ReplyHeaders } from "./types.js";

const WARNING_INTERVAL_MS = 60_000;

type Answered = Pick<Exchange, "response" | "latency_ms">;
type Asked = Omit<Exchange, keyof Answered>;
type Finish = (answered: Answered) => Ids;

/** Records calls that the proxy cannot see, and their outcomes. */
export function createClient({ url, key, maxQueueBytes = 64 * 1024 * 1024, onDrop = warner() }: ClientOptions): Client {
  const idsByResult = new WeakMap<object, Ids>();
  const actionsByIds = new WeakMap<object, Promise<Actions | undefined>>();
  const stamp = stamper();
  let dropped = 0;

  function report(drop: Drop): void {
    dropped += drop.count;
    // Not even the app's own handler, sync or async, may fail the call being logged.
    (async () => onDrop(drop))().catch(() => {});
  }

  function guarded<T>(kind: Drop["kind"], work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      report({ kind, reason: "invalid", count: 1, message: messageOf(error) });
      return undefined;
    }
  }

  function queueFor(kind: Drop["kind"], pace: Pick<QueueOptions, "postsAtOnce" | "itemsAPost" | "bodyOf">): SendQueue {
    return new SendQueue({
      endpoint: new Endpoint(`${String(url).replace(/\/+$/, "")}/v1/${kind}s`, key),
      maxBytes: maxQueueBytes,
      ...pace,
      report: (reason, count, message) => report({ kind, reason, count, message }),
    });
  }
  const exchanges = queueFor("exchange", { postsAtOnce: 16, itemsAPost: 1, bodyOf: String });
  // One post at a time, so that a correction arrives after what it corrects.
  const outcomes = queueFor("outcome", {
    postsAtOnce: 1,
    itemsAPost: 200,
    bodyOf: (items) => `{"outcomes":[${items}]}`,
  });

  /** Snapshots the request now, and gives the function that queues it with its response. */
  function begin({ format = "systemone", ts, ...asked }: Asked): Finish {
    const request_id = asked.request_id ?? mintRequestId(timeOf(ts));
    const head = snapshot({ ...asked, format, request_id, external_ref: idText(asked.external_ref) });
    const questionCount = countAsked(JSON.parse(head).request);
    return (answered) => {
      const tail = snapshot({ ...answered, response: answered.response ?? null });
      const length = Math.min(questionCount ?? countAnswered(format, JSON.parse(tail).response), MAX_QUESTIONS);
      const decision_ids = Array.from({ length }, (_, position) => decisionId(request_id, position));
      const ids = { request_id, decision_ids };
      const json = `${head.slice(0, -1)},${tail.slice(1)}`;
      actionsByIds.set(ids, new Promise((settle) => exchanges.add({ json, settle })));
      return ids;
    };
  }

  return {
    logExchange(exchange) {
      const ids = guarded("exchange", () => {
        const { response, latency_ms, ...asked } = exchange;
        return begin(asked)({ response, latency_ms });
      });
      return ids ?? { request_id: mintRequestId(Date.now()), decision_ids: [] };
    },

    instrument<Args extends [object, ...unknown[]], Result>(
      decide: (...args: Args) => Result,
      options: InstrumentOptions<Args>,
    ): (...args: Args) => Result {
      return function (this: unknown, ...args: Args): Result {
        const finish = guarded("exchange", () => begin(askedBy(args, options)));
        const start = performance.now();
        const log = <T>(response: T): T => {
          guarded("exchange", () => {
            const ids = finish?.({ response: response as object, latency_ms: performance.now() - start });
            if (ids && Object(response) === response) idsByResult.set(response as object, ids);
          });
          return response;
        };
        const result = decide.apply(this, args);
        return isThenable(result) ? (result.then(log) as Result) : log(result);
      };
    },

    idsOf: (result) => idsByResult.get(result),

    async actionOf(call, question, timeoutMs = 1000) {
      const answered = actionsByIds.get(idsByResult.get(call) ?? call);
      return asAction(answered && (await within(timeoutMs, answered))?.[question]);
    },

    outcome(outcome) {
      guarded("outcome", () => {
        // The time tells a label that was changed and changed back from a repeat; an id of the app's own does too.
        const observed_at = outcome.observed_at ?? (outcome.outcome_id === undefined ? stamp() : undefined);
        const external_ref = "external_ref" in outcome ? idText(outcome.external_ref) : undefined;
        outcomes.add({ json: snapshot({ ...outcome, external_ref, observed_at }) });
      });
    },

    async flush(timeoutMs = 5000) {
      return (await within(timeoutMs, Promise.all([exchanges.hurry(), outcomes.hurry()]))) !== undefined;
    },

    get dropped() {
      return dropped;
    },
  };
}

function askedBy<Args extends [object, ...unknown[]]>(args: Args, options: InstrumentOptions<Args>): Asked {
  const { format, model, upstream, tags, external_ref } = options;
  return {
    format,
    model,
    upstream,
    request: args[0],
    tags: typeof tags === "function" ? tags(...args) : tags,
    external_ref: typeof external_ref === "function" ? external_ref(...args) : external_ref,
  };
}

function timeOf(ts: Exchange["ts"]): number {
  const time = ts == null ? Date.now() : new Date(ts).getTime();
  if (!(time >= 0)) throw new RangeError("ts is not a time");
  return time;
}

/** Undefined if the time runs out first. */
function within<T>(timeoutMs: number, result: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, Math.min(timeoutMs, 2 ** 31 - 1), undefined);
    void result.then(resolve).then(() => clearTimeout(timer));
  });
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === "function";
}

/** The present time, a microsecond on where it would repeat: equal outcomes at equal times are one to decilog. */
function stamper(): () => string {
  let micros = 0;
  return () => {
    micros = Math.max(Date.now() * 1000, micros + 1);
    const extra = micros % 1000 === 0 ? "" : String(micros % 1000).padStart(3, "0");
    return new Date(Math.floor(micros / 1000)).toISOString().replace("Z", `${extra}Z`);
  };
}

function warner(): (drop: Drop) => void {
  const warnedAt = new Map<string, number>();
  let total = 0;
  return ({ kind, reason, count, message }) => {
    total += count;
    if (Date.now() - (warnedAt.get(kind + reason) ?? 0) < WARNING_INTERVAL_MS) return;
    warnedAt.set(kind + reason, Date.now());
    console.warn(`decilog: dropped ${count} ${kind}${count === 1 ? "" : "s"} (${total} in all): ${message}`);
  };
}
