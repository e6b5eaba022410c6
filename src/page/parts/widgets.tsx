import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { count, counted, second, share } from "../browser/format.js";

export function Figure({ label, value, children }: { label: string; value: Child; children?: Child }): JSX.Element {
  return (
    <div>
      <dt>{label}</dt>
      <dd>{value}</dd>
      {children && <dd>{children}</dd>}
    </div>
  );
}

interface CardProps {
  title: string;
  note?: Child;
  /** A control beside the title. */
  aside?: Child;
  id?: string;
  class?: string;
  children: Child;
}

export function Card({ title, note, aside, id, class: classes = "", children }: CardProps): JSX.Element {
  return (
    <section class={`card ${classes}`} id={id}>
      <div class="row">
        <h2>{title}</h2>
        {note && <span class="note">{note}</span>}
        {aside}
      </div>
      {children}
    </section>
  );
}

export function Problem({ children }: { children: Child }): JSX.Element {
  return (
    <div class="card problem" role="alert">
      {children}
    </div>
  );
}

/** How many calls or decisions a money figure may leave out. It stands beside every one. */
export function Gap({ amount, noun }: { amount: number; noun?: string }): JSX.Element {
  return <span class={amount > 0 ? "warn" : "muted"}>{noun ? counted(amount, noun) : count(amount)}</span>;
}

/** A bar in SVG, because the Content-Security-Policy allows no `style` attribute. */
export function Meter({ value, class: classes = "" }: { value: number; class?: string }): JSX.Element {
  return (
    <svg class={`meter ${classes}`} aria-hidden="true">
      <rect width={`${(value * 100).toFixed(1)}%`} height="100%" rx="3" />
    </svg>
  );
}

export function Time({ at, format = second }: { at: Date | string; format?: (moment: Date) => string }): JSX.Element {
  const moment = new Date(at);
  // An offset can take the first or last day that an app may send into a year that `Date` cannot read.
  if (Number.isNaN(moment.getTime())) return <time>{String(at)}</time>;
  return <time datetime={moment.toISOString()}>{format(moment)}</time>;
}

interface Choice {
  label: Child;
  href: string;
  chosen: boolean;
}

export function Switch({ label, choices }: { label: string; choices: Choice[] }): JSX.Element {
  return (
    <nav class="switch" aria-label={label}>
      {choices.map(({ label, href, chosen }) => (
        <a href={href} aria-current={chosen ? "true" : undefined}>
          {label}
        </a>
      ))}
    </nav>
  );
}

/** To the team's own site, where the item that was judged is. */
export function ItemLink(props: JSX.IntrinsicElements["a"]): JSX.Element {
  return <a target="_blank" rel="noreferrer" {...props} />;
}

/** An estimate with its 95% interval. */
export function Estimate({ value, low, high }: Partial<Record<"value" | "low" | "high", number | null>>): JSX.Element {
  const interval = value != null && low != null && <span class="interval">{` (${share(low)} to ${share(high)})`}</span>;
  return <>{[share(value), interval]}</>;
}
