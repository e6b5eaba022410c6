import type * as z from "zod";
import type { exchangeSchema } from "../record/exchange.js";
import type { Action } from "../record/types.js";

type HeaderValues = { get(name: string): unknown } | Record<string, unknown>;

/** A response of any HTTP client, its headers, or the one header's value. */
export type ReplyHeaders = { headers?: HeaderValues | undefined } | HeaderValues | string | null | undefined;

export interface ClientOptions {
  /** decilog's admin port, such as `http://127.0.0.1:8801`. */
  url: string;
  /** A key with the `write` scope, where decilog has keys. */
  key?: string | undefined;
  /** How much JSON may wait to be sent, for exchanges and for outcomes each. Default: 64 MiB. */
  maxQueueBytes?: number;
  /** Told of everything that will not be recorded. Default: a warning on standard error, at most one a minute a reason. */
  onDrop?(drop: Drop): void;
}

export interface Drop {
  kind: "exchange" | "outcome";
  /** `invalid`: it could not be written as JSON. `rejected`: decilog turned it down. `exit`: the process ended first. */
  reason: "queue_full" | "invalid" | "rejected" | "exit";
  count: number;
  message: string;
}

type PostedExchange = z.input<typeof exchangeSchema>;

/** The body of `POST /v1/exchanges`. */
export interface Exchange extends Omit<PostedExchange, "format" | "request" | "response" | "ts"> {
  /** Default: `systemone`. */
  format?: PostedExchange["format"];
  /** An object, or its JSON text. */
  request: object | string;
  /** For systemone, this may be the bare answers object. */
  response: object | string;
  /** When the call was made, if not now. */
  ts?: Date | string;
}

export interface Ids {
  request_id: string;
  /** One per question, in the order asked. */
  decision_ids: string[];
}

type FromArguments<Args extends unknown[], Value> = Value | ((...args: Args) => Value | undefined);

export interface InstrumentOptions<Args extends unknown[]> extends Pick<Exchange, "format" | "model" | "upstream"> {
  tags?: FromArguments<Args, Record<string, string>>;
  external_ref?: FromArguments<Args, string>;
}

export type Outcome = ({ decision_id: string } | { external_ref: string; question: string }) & {
  /** A boolean for a noul, the option for a choice, the level's index for a score. */
  label: boolean | string | number;
  outcome_id?: string;
  source?: string;
  observed_at?: string | Date;
};

/** No method throws or waits for the network, except that `actionOf` and `flush` wait when awaited. */
export interface Client {
  /** Queues a call as it is now, and gives the ids that it will be stored under. */
  logExchange(exchange: Exchange): Ids;
  /** Wraps a function, sync or async, that takes a request first and gives the response. A call that throws is not logged. */
  instrument<Args extends [request: object, ...rest: unknown[]], Result>(
    decide: (...args: Args) => Result,
    options: InstrumentOptions<Args>,
  ): (...args: Args) => Result;
  /** The ids of the latest instrumented call that gave this very object. */
  idsOf(result: object): Ids | undefined;
  /**
   * What the gate said of a question, given the result of an instrumented call or the ids from `logExchange`. It is
   * `review` if decilog has not answered within `timeoutMs` (default 1000).
   */
  actionOf(call: object, question: string, timeoutMs?: number): Promise<Action>;
  outcome(outcome: Outcome): void;
  /** Tries now to send what is queued. False if some still waits after `timeoutMs` (default 5000); it stays queued. */
  flush(timeoutMs?: number): Promise<boolean>;
  /** How many exchanges and outcomes were given up on. */
  readonly dropped: number;
}
