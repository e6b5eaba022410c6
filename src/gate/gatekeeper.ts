import { questionFinder } from "../analysis/questions/family.js";
import type { Subscriber } from "../capture/call-events.js";
import type { FinishedCall } from "../capture/finished-call.js";
import type { Project } from "../config/types.js";
import type { Cell, Instruments, Tally } from "../metrics/instruments.js";
import type { RequestSummary } from "../record/request-summary.js";
import type { Action, AuditEntry } from "../record/types.js";
import { actionHeader, type Ruling } from "./header.js";
import { Rule } from "./rule.js";

interface OpenGate {
  rule: Rule;
  counts: Record<Action, Cell>;
}

type GateFinder = (questionName: string) => OpenGate | undefined;

/** Tells the app, in a reply header, which answers it may act on. It needs the config and nothing else. */
export class Gatekeeper implements Subscriber {
  readonly replyHeader = "X-Decilog-Action";
  private readonly actions: Tally;
  private readonly finders = new WeakMap<Project, GateFinder>();

  constructor(metrics: Instruments) {
    const help = "Gated questions, by what the app was told.";
    this.actions = metrics.tally("gate_actions", help, ["project", "question", "action"]);
  }

  holdsHeaders(project: Project, { kind, questions }: RequestSummary): boolean {
    if (!project.gates?.size || kind !== "decision") return false;
    const gateOf = this.finderFor(project);
    // The questions of a preset are named only in the reply.
    return !questions || questions.some(({ name }) => name !== null && gateOf(name) !== undefined);
  }

  amend({ project, record, request, reply }: FinishedCall, roomBytes: number): string {
    const gateOf = this.finderFor(project);
    const rulings: (Ruling & { position: number; gate: OpenGate; audit?: AuditEntry })[] = [];
    let answered = 0;
    (request?.questions ?? reply?.questions)?.forEach((question, position) => {
      const decision = record.decisions[answered]?.[0] === position ? record.decisions[answered++] : undefined;
      const { name } = question;
      const gate = name !== null && gateOf(name);
      if (!gate) return;
      const isRead = decision !== undefined && "identity" in question;
      const action = isRead ? gate.rule.actionFor(record, question, decision) : "review";
      const audit = isRead && action === "audit" ? gate.rule.reachOfAudit(question, decision) : undefined;
      rulings.push({ name, action, position, gate, audit });
    });
    const header = actionHeader(rulings, roomBytes);
    record.actions = rulings.map(({ position, action }) => [position, action]);
    for (const { gate, action, audit } of rulings) {
      gate.counts[action].value++;
      if (audit && action === "audit") record.audits = [...(record.audits ?? []), audit];
    }
    return header;
  }

  /** A reload makes new projects, and so new gates. */
  private finderFor(project: Project): GateFinder {
    let finder = this.finders.get(project);
    if (!finder) {
      finder = questionFinder(
        Array.from(project.gates ?? [], ([question, gate]): [string, OpenGate] => {
          const count = (action: Action): Cell => this.actions.cell({ project: project.name, question, action });
          const counts = { auto: count("auto"), audit: count("audit"), review: count("review") };
          return [question, { rule: new Rule(question, gate), counts }];
        }),
      );
      this.finders.set(project, finder);
    }
    return finder;
  }
}
