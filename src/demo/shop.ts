import type { Json } from "../formats/json.js";
import type { QuestionType } from "../formats/types.js";

// An invented online shop: what it asks, and how its invented models behave.

export const HOUR_MS = 3_600_000;
export const HISTORY_MS = 8 * 24 * HOUR_MS;
const UPGRADE_AGE_MS = 62 * HOUR_MS;
/** A little over the day that drift compares with the week before. */
export const DRIFT_AGE_MS = 27 * HOUR_MS;

/** The gate's threshold is proven on the days before this. */
export const GATE_AGE_MS = 4 * 24 * HOUR_MS;
const FOOLED_AGE_MS = 40 * HOUR_MS;

export interface ShopQuestion {
  /** As the app sends it. */
  asked: { type: QuestionType; instructions: string; criteria?: Json };
  /** How often each answer is the true one. For a noul, true comes first. */
  mix: number[];
  /** The mix since the drift began. */
  driftedMix?: number[];
  /** How far the true answer stands out from the noise, in standard deviations. */
  clarity: number;
  /** The factor by which the model overstates its log odds. */
  bravado?: number;
  /** The share of items whose evidence points at a wrong answer, at some age. */
  fooled?(ageMs: number): number;
}

export interface Desk {
  name: string;
  callsPerDay: number;
  upstream: keyof typeof UPSTREAM_PRICES;
  model: string;
  served(ageMs: number): { name: string; skill: number; latencyMs: number };
  /** An app may build its questions anew for each call. */
  questions(random: () => number): Record<string, ShopQuestion>;
}

/** `local` has no price, so that totals have unpriced calls to show. */
export const UPSTREAM_PRICES = {
  hosted: { "sorter-2.3": { input: 0.4 }, "sorter-2.4": { input: 0.6 } },
  local: {},
  budget: { "sorter-mini": { input: 0.08 } },
};

export const CANDIDATE = {
  upstream: "budget",
  name: "sorter-mini",
  question: "refund_fraud",
  skill: 1.25,
  latencyMs: 60,
};
export const GATED = { question: "review_spam", maxError: 0.04, audit: 0.2 };

const PRODUCTS = ["boots", "jackets", "lamps", "kettles", "desks", "headphones", "tents", "watches"];
const TOPICS = ["Returning", "Cleaning", "Choosing", "Repairing", "Tracking an order of", "The warranty on"];

const SORTER_2_3 = { name: "sorter-2.3", skill: 1, latencyMs: 110 };
const SORTER_2_4 = { name: "sorter-2.4", skill: 1.1, latencyMs: 150 };

export const DESKS: Desk[] = [
  {
    name: "ticket",
    callsPerDay: 900,
    upstream: "hosted",
    model: "sorter-latest",
    served: (ageMs) => (ageMs < UPGRADE_AGE_MS ? SORTER_2_4 : SORTER_2_3),
    questions: () => ({
      department: {
        asked: {
          type: "choice",
          instructions: "Which team should handle this ticket?",
          criteria: {
            shipping: "Where a parcel is, or when it will come",
            billing: "Charges, invoices and payment methods",
            returns: "Sending something back or exchanging it",
            account: "Signing in, addresses and privacy",
            other: "Anything else",
          },
        },
        mix: [36, 24, 20, 13, 7],
        clarity: 2.3,
      },
      urgency: {
        asked: {
          type: "score",
          instructions: "How soon does this ticket need a reply?",
          criteria: ["This week", "Today", "Within the hour"],
        },
        mix: [55, 34, 11],
        clarity: 1.7,
      },
    }),
  },
  {
    name: "refund",
    callsPerDay: 700,
    upstream: "hosted",
    model: SORTER_2_3.name,
    served: () => SORTER_2_3,
    questions: () => ({
      refund_fraud: {
        asked: { type: "noul", instructions: "Is this refund request fraudulent?" },
        mix: [22, 78],
        clarity: 1.2,
        bravado: 2.4,
      },
      refund_reason: {
        asked: {
          type: "choice",
          instructions: "Why does the customer want a refund?",
          criteria: {
            wrong_size: "It does not fit",
            changed_mind: "Nothing is wrong with it",
            never_arrived: "The parcel is lost or very late",
            damaged: "It arrived broken",
          },
        },
        mix: [41, 29, 19, 11],
        driftedMix: [26, 19, 13, 42],
        clarity: 2.2,
      },
    }),
  },
  {
    name: "review",
    callsPerDay: 400,
    upstream: "local",
    model: "pocket-1b",
    served: () => ({ name: "pocket-1b", skill: 1, latencyMs: 35 }),
    questions: () => ({
      review_spam: {
        asked: { type: "noul", instructions: "Is this product review spam or advertising?" },
        mix: [30, 70],
        clarity: 2.1,
        fooled: (ageMs) => (ageMs < FOOLED_AGE_MS ? 0.2 : 0),
      },
    }),
  },
  {
    name: "search",
    callsPerDay: 60,
    upstream: "hosted",
    model: SORTER_2_3.name,
    served: () => SORTER_2_3,
    questions: (random) => ({ best_article: bestArticle(random), ...Object.fromEntries([0, 1, 2, 3].map(relevance)) }),
  },
];

/** A dynamic question: its options are what the shop's search found. */
function bestArticle(random: () => number): ShopQuestion {
  const anyOf = (words: string[]): string => words[Math.floor(random() * words.length)] as string;
  const titles = new Set<string>();
  while (titles.size < 3) titles.add(`${anyOf(TOPICS)} ${anyOf(PRODUCTS)}`);
  const criteria = Object.fromEntries([...titles].map((title) => [title, null]));
  return {
    asked: { type: "choice", instructions: "Which help article answers the query?", criteria },
    mix: [5, 3, 2],
    clarity: 2,
  };
}

/** One member of the family `result_*`. */
function relevance(rank: number): [string, ShopQuestion] {
  const asked = { type: "noul", instructions: `Is product ${rank} what the customer searched for?` } as const;
  return [`result_${rank}`, { asked, mix: [40, 60], clarity: 2 }];
}

export function requestBody(model: string, questions: Record<string, ShopQuestion>, state: string): string {
  const asked = Object.entries(questions).map(([name, question]) => [name, question.asked]);
  return JSON.stringify({ model, state, questions: Object.fromEntries(asked) });
}
