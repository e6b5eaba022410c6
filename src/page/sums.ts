export function sum<Row>(rows: Row[], amountOf: (row: Row) => number | null): number {
  return rows.reduce((total, row) => total + (amountOf(row) ?? 0), 0);
}

/** The rows that share each key, in the order in which the keys first come. */
export function grouped<Row>(rows: Row[], keyOf: (row: Row) => unknown): [Row, ...Row[]][] {
  const groups = new Map<string, [Row, ...Row[]]>();
  for (const row of rows) {
    const key = JSON.stringify(keyOf(row));
    if (!groups.get(key)?.push(row)) groups.set(key, [row]);
  }
  return [...groups.values()];
}
