/** Six decimals, since one call may cost a thousandth of a cent. */
export function dollars(usd: number | null): string {
  return usd === null ? "" : `$${usd.toFixed(6)}`;
}

export function percent(share: number | null): string {
  return share === null ? "" : `${(100 * share).toFixed(2)}%`;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** The sum of the values that are known, or null if none is. */
export function total(values: (number | null)[]): number | null {
  return values.reduce((sum, value) => (value === null ? sum : (sum ?? 0) + value), null);
}
