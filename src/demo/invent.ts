import type { Json } from "../formats/json.js";
import { seededRandom } from "../mock/random.js";
import { CANDIDATE, DESKS, type Desk, DRIFT_AGE_MS, type ShopQuestion } from "./shop.js";

const LABELLED_SHARE = 0.3;
const REGIONS = { eu: 5, us: 4, apac: 1 };
const PLANS = { free: 3, plus: 1 };

/** One made-up call: what the model answers, and what is in fact true. */
export interface InventedCall {
  desk: Desk;
  questions: Record<string, ShopQuestion>;
  model: string;
  latencyMs: number;
  /** How long the text that the questions are about is. */
  stateCharacters: number;
  reference: string;
  tags: Record<string, string>;
  /** By question name. A noul has two probabilities. */
  answers: Map<string, { probabilities: number[]; ofCandidate?: number[]; truth: Json }>;
  /** Whether it is in the random sample that the shop labels. */
  labelled: boolean;
}

export class Inventor {
  readonly random = seededRandom(7);
  /** What is true of each item, by its reference. */
  readonly truths = new Map<string, InventedCall["answers"]>();
  private serial = 10_000;

  /** A call made this long before the demo began. */
  call(ageMs: number, desk = DESKS[this.pick(DESKS.map(({ callsPerDay }) => callsPerDay))] as Desk): InventedCall {
    const { name, skill, latencyMs } = desk.served(ageMs);
    const questions = desk.questions(this.random);
    const answers: InventedCall["answers"] = new Map();
    for (const [questionName, question] of Object.entries(questions)) {
      const mix = (ageMs < DRIFT_AGE_MS && question.driftedMix) || question.mix;
      const apparent = this.pick(mix);
      const truth = this.random() < (question.fooled?.(ageMs) ?? 0) ? (apparent + 1) % mix.length : apparent;
      // Both models read the same item, so most of what misleads one misleads the other.
      const noise = mix.map(() => this.normal());
      const believe = (ofSkill: number): number[] => {
        const own = noise.map((shared) => 0.95 * shared + 0.31 * this.normal());
        return belief(question, mix, apparent, ofSkill, own);
      };
      answers.set(questionName, {
        probabilities: believe(skill),
        ofCandidate: questionName === CANDIDATE.question ? believe(CANDIDATE.skill) : undefined,
        truth: labelOf(question, truth),
      });
    }
    const reference = `${desk.name}-${this.serial++}`;
    this.truths.set(reference, answers);
    return {
      desk,
      questions,
      model: name,
      latencyMs: latencyMs * Math.exp(0.3 * this.normal()),
      stateCharacters: Math.round(2400 * Math.exp(0.5 * this.normal())),
      reference,
      tags: { region: this.pickKey(REGIONS), plan: this.pickKey(PLANS) },
      answers,
      labelled: this.random() < LABELLED_SHARE,
    };
  }

  private pick(weights: number[]): number {
    let rest = this.random() * sum(weights);
    return weights.findIndex((weight) => {
      rest -= weight;
      return rest <= 0;
    });
  }

  private pickKey(weights: Record<string, number>): string {
    return Object.keys(weights)[this.pick(Object.values(weights))] as string;
  }

  /** Box and Muller's method. */
  private normal(): number {
    return Math.sqrt(-2 * Math.log(this.random())) * Math.cos(2 * Math.PI * this.random());
  }
}

/** Bayes's rule over noisy evidence for each answer, which is calibrated unless the question has bravado. */
function belief(
  { clarity, bravado = 1 }: ShopQuestion,
  mix: number[],
  truth: number,
  skill: number,
  noise: number[],
): number[] {
  const signal = clarity * skill;
  const weights = mix.map((prior, index) => {
    const evidence = (noise[index] as number) + (index === truth ? signal : 0);
    return (prior * Math.exp(signal * evidence)) ** bravado;
  });
  const total = sum(weights);
  // Whole percents, as the mock sends them. The likeliest answer takes what rounding leaves over.
  const percents = weights.map((weight) => Math.round((weight / total) * 100));
  const likeliest = weights.indexOf(Math.max(...weights));
  return percents.map((percent, index) => (percent + (index === likeliest ? 100 - sum(percents) : 0)) / 100);
}

function labelOf({ asked }: ShopQuestion, index: number): Json {
  if (asked.type === "noul") return index === 0;
  return asked.type === "score" ? index : (Object.keys(asked.criteria ?? {})[index] as string);
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
