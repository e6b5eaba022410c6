import { setTimeout as sleep } from "node:timers/promises";
import { Command, InvalidArgumentError } from "commander";
import type { FollowedDecision, Follower, FollowFilter } from "../analysis/decisions/follower.js";
import { DatabaseUnavailable } from "../store/connection/unavailable.js";
import { terminalSafe } from "./output/text.js";
import { withDatabase } from "./with-database.js";

const POLL_MS = 250;

interface TailOptions extends FollowFilter {
  lines: number;
  json?: boolean;
}

export function tailCommand(): Command {
  return new Command("tail")
    .description("follow decisions as they arrive")
    .option("-n, --lines <count>", "start with this many of the latest", count, 10)
    .option("--question <name or id>", "only this question")
    .option("--project <name>", "only this project")
    .option("--json", "print JSON Lines")
    .action(async (options: TailOptions, command: Command) => {
      const { Follower } = await import("../analysis/decisions/follower.js");
      const print = (decisions: FollowedDecision[]): void => {
        const lines = decisions.map((decision) =>
          terminalSafe(options.json ? JSON.stringify(decision) : line(decision)),
        );
        if (lines.length > 0) console.log(lines.join("\n"));
      };
      await withDatabase(command, async (database) => {
        const follower = new Follower(database, options);
        print(await follower.latest(options.lines));
        console.error("Waiting for decisions. Ctrl-C stops.");
        await follow(follower, print);
      });
    });
}

/** Goes on through outages, until interrupted. */
async function follow(follower: Follower, print: (decisions: FollowedDecision[]) => void): Promise<void> {
  let stopped = false;
  let isDown = false;
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.once(signal, () => {
      stopped = true;
    });
  }
  while (!stopped) {
    try {
      print(await follower.next());
      isDown = false;
    } catch (error) {
      if (!(error instanceof DatabaseUnavailable)) throw error;
      if (!isDown) console.error(`${error.message}; still trying`);
      isDown = true;
    }
    if (!follower.isBehind || isDown) await sleep(POLL_MS);
  }
}

function line(decision: FollowedDecision): string {
  const { ts, question_name, question_id, answer, probability, model_served, latency_ms, cost_usd } = decision;
  return [
    new Date(ts).toLocaleTimeString("en-GB"),
    (question_name ?? question_id).padEnd(20),
    (probability === null ? "(refused)" : (answer ?? "")).padEnd(14),
    (probability?.toFixed(2) ?? "").padEnd(4),
    (model_served ?? "").padEnd(14),
    (latency_ms === null ? "" : `${Math.round(latency_ms)} ms`).padStart(8),
    (cost_usd === null ? "unpriced" : `$${cost_usd.toFixed(8)}`).padEnd(11),
    decision.decision_id,
  ].join("  ");
}

function count(text: string): number {
  if (/^\d{1,6}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Expected a whole number below a million.");
}
