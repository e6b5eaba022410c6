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
export const share = formatter({ style: "percent", ...decimals(1) });
export const probability = formatter(decimals(2, 4));
export const figure = formatter(decimals(3));

export function usd(value: number | null | undefined): string {
  return value && value < 0.1 ? cents(value) : dollars(value);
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
export const day = clock(DAY);
export const timeOfDay = clock(MINUTE);
export const minute = clock({ ...DAY, ...MINUTE });
export const second = clock({ ...DAY, ...MINUTE, second: "2-digit" });

export type Unit = "time" | "count" | "usd" | "ms" | "share" | "probability";

export const IN_UNIT: Record<Unit, (value: number | null | undefined) => string> = {
  time: (value) => (value == null ? NOTHING : minute(value)),
  count,
  usd,
  ms,
  share,
  probability,
};
