import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { counted, second } from "../browser/format.js";

export function Figure({ label, value, children }: { label: string; value: Child; children?: Child }): JSX.Element {
  return (
    <div>
      <dt>{label}</dt>
      <dd>{value}</dd>
      {children && <dd>{children}</dd>}
    </div>
  );
}

/** Stands beside every money total, which leaves these out. */
export function Unpriced({ amount, noun }: { amount: number; noun: string }): JSX.Element {
  return <span class={amount > 0 ? "warn" : undefined}>{counted(amount, `unpriced ${noun}`)}</span>;
}

/** A bar in SVG, because the Content-Security-Policy allows no `style` attribute. */
export function Meter({ value, class: classes = "c0" }: { value: number; class?: string }): JSX.Element {
  return (
    <svg class={`meter ${classes}`} aria-hidden="true">
      <rect width={`${(value * 100).toFixed(1)}%`} height="100%" rx="3" />
    </svg>
  );
}

export function Time({ at, format = second }: { at: Date; format?: (moment: Date) => string }): JSX.Element {
  return <time datetime={at.toISOString()}>{format(at)}</time>;
}

export interface Choice {
  label: string;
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
