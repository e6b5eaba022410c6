// The server writes tables with these, and the browser axes and tooltips.

export const NOTHING = "–";

function formatter(options: Intl.NumberFormatOptions, suffix = ""): (value: number | null | undefined) => string {
  const { format } = new Intl.NumberFormat("en-US", options);
  return (value) => (value == null ? NOTHING : format(value) + suffix);
}

const decimals = (least: number, most = least): Intl.NumberFormatOptions => ({
  minimumFractionDigits: least,
  maximumFractionDigits: most,
});
const DOLLARS = { style: "currency", currency: "USD" } as const;
const dollars = formatter(DOLLARS);
const cents = formatter({ ...DOLLARS, maximumSignificantDigits: 3 });
const briefMs = formatter({ maximumSignificantDigits: 3 }, "\u00a0ms");
const seconds = formatter({ maximumSignificantDigits: 3 }, "\u00a0s");

export const count = formatter(decimals(0));
const percent = formatter({ style: "percent", ...decimals(1) });
export const limit = formatter({ style: "percent", maximumSignificantDigits: 4 });
export const probability = formatter(decimals(2, 4));
export const figure = formatter(decimals(3));

/** Rounding never makes "none" of some, or "all" of most. */
export function share(value: number | null | undefined): string {
  if (value && value > 1e-9 && value < 0.0005) return "<0.1%";
  return value && value >= 0.9995 && value < 1 - 1e-9 ? ">99.9%" : percent(value);
}

export function usd(value: number | null | undefined): string {
  return value && Math.abs(value) < 0.1 ? cents(value) : dollars(value);
}

export function ms(value: number | null | undefined): string {
  return value != null && value >= 1000 ? seconds(value / 1000) : briefMs(value);
}

export function counted(amount: number, noun: string): string {
  return `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

function clock(options: Intl.DateTimeFormatOptions): (moment: Date | number) => string {
  return new Intl.DateTimeFormat("en-US", { timeZone: "UTC", hourCycle: "h23", ...options }).format;
}

const DAY = { month: "short", day: "numeric" } as const;
const MINUTE = { hour: "2-digit", minute: "2-digit" } as const;
export const timeOfDay = clock(MINUTE);
export const dayOfAnyYear = clock(DAY);
export const month = clock({ month: "short" });
export const day = dated(DAY);
export const minute = dated({ ...DAY, ...MINUTE });
export const second = dated({ ...DAY, ...MINUTE, second: "2-digit" });

export function yearOf(moment: Date | number): number {
  return new Date(moment).getUTCFullYear();
}

/** Gives the year unless it is this one. */
function dated(options: Intl.DateTimeFormatOptions): (moment: Date | number) => string {
  const [withYear, without] = [clock({ ...options, year: "numeric" }), clock(options)];
  return (moment) => (yearOf(moment) === yearOf(Date.now()) ? without : withYear)(moment);
}

export type Unit = "time" | "count" | "usd" | "ms" | "share" | "probability";

export const IN_UNIT: Record<Unit, (value: number | null | undefined) => string> = {
  time: (value) => (value == null ? NOTHING : minute(value)),
  count,
  usd,
  ms,
  share,
  probability,
};
