export interface Period {
  since?: Date | string;
  /** Not included. */
  until?: Date | string;
  projects?: readonly string[];
}

export interface Stepped {
  /** A Postgres interval. Without one, `ts` is null and the period is one step. */
  step?: string;
}

export interface OfQuestion extends Period {
  /** A name, a family or an id. */
  question: string;
  /** The served model. */
  model?: string;
}

/** The part of a question that one row of figures is about. */
export interface Section {
  /** A hash of the other four. */
  section: string;
  project: string;
  question_name: string | null;
  /** It starts with `p_` where wordings are pooled. */
  question_id: string;
  model_served: string | null;
}

export interface Step {
  ts: string | null;
}

export interface Latency {
  p50_ms: number | null;
  p95_ms: number | null;
  p99_ms: number | null;
}

export interface Bin extends Section {
  low: number;
  high: number;
}
