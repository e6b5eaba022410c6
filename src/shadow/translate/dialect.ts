/**
 * How one format differs from systemone, through which every translation goes. Values are JSON text, and a function
 * gives undefined where the other side cannot say exactly the same.
 */
export interface Dialect {
  /** The field that holds the state, then those that hold its images. */
  stateFields: [state: string, ...images: string[]];
  /** Its questions are an array, not an object keyed by name. */
  listsQuestions?: boolean;
  toSystemone: { state(json?: string): string | undefined; question(json: string): string | undefined };
  fromSystemone: { state(json?: string): string | undefined; question(json: string, name: string): string | undefined };
}

const unchanged = { state: (json?: string) => json, question: (json: string) => json };

export const systemone: Dialect = {
  stateFields: ["state", "images", "assets"],
  toSystemone: unchanged,
  fromSystemone: unchanged,
};
