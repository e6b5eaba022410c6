import type { Project, Shadow, Upstream } from "../config/types.js";
import { isFree } from "../pricing/charge.js";
import { priceFor } from "../pricing/cost.js";
import type { CallRecord } from "../record/types.js";
import type { Database } from "../store/connection/database.js";
import { DailyBudget, dayOf } from "./budget.js";
import type { Skip } from "./skips.js";

/** The most that a shadow may cost a day, or undefined if it costs nothing. */
export function dailyLimit(project: Project, shadow: Shadow, upstream: Upstream): number | undefined {
  const price = priceFor(upstream, project, shadow.model);
  return (price ? isFree(price) : upstream.isLocalRuntime) ? undefined : shadow.max_usd_per_day;
}

/** Lets a paid candidate be asked while today's spend is known to be under its limit. */
export class Allowance {
  private isTrying = false;
  private unpricedDay?: number;

  constructor(
    private readonly budget: DailyBudget,
    private readonly limitUsd: number,
    /** If not, one call at a time finds out: the reply may give its own charge, or name a model that has a price. */
    private isPriced: boolean,
  ) {}

  async pay(call: () => Promise<CallRecord | Skip>): Promise<CallRecord | Skip> {
    const hasRoom = await this.budget.hasRoom(this.limitUsd);
    if (hasRoom === false) return "budget";
    if (!hasRoom || this.isTrying || this.unpricedDay === dayOf(Date.now())) return "budget_unknown";
    this.isTrying = !this.isPriced;
    const result = await call().finally(() => {
      this.isTrying = false;
    });
    const isBilled = typeof result !== "string" && result.kind !== undefined;
    if (!isBilled) return result;
    if (result.cost_usd === undefined) {
      this.unpricedDay = dayOf(Date.now());
    } else {
      this.isPriced = true;
      await this.budget.spend(result.cost_usd);
    }
    return result;
  }
}

/** Keeps each budget through reloads, with whatever spend it has yet to save. */
export class Allowances {
  private readonly budgets = new Map<string, DailyBudget>();

  constructor(private readonly database: Database) {}

  /** None for a candidate that costs nothing. */
  open(project: Project, shadow: Shadow, upstream: Upstream): Allowance | undefined {
    const limitUsd = dailyLimit(project, shadow, upstream);
    if (limitUsd === undefined) return undefined;
    const owner = { project: project.name, upstream: upstream.name, model: shadow.model };
    const key = JSON.stringify(owner);
    const budget = this.budgets.get(key) ?? new DailyBudget(this.database, owner);
    this.budgets.set(key, budget);
    return new Allowance(budget, limitUsd, priceFor(upstream, project, shadow.model) !== undefined);
  }
}
