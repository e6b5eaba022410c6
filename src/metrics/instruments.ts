import type { Metric, Registry } from "prom-client";

/**
 * prom-client hashes and validates the labels on every call. These instruments hand out a plain cell for a set of
 * labels once, and the registry reads the cells at a scrape.
 */

type Labels = Record<string, string>;

interface Sample {
  labels: Labels;
  value: number;
  metricName?: string;
}

abstract class Instrument<Cell> {
  protected readonly series = new Map<string, { labels: Labels; cell: Cell }>();

  constructor(
    registry: Registry,
    readonly name: string,
    private readonly help: string,
    readonly type: "counter" | "histogram",
  ) {
    registry.registerMetric(this as unknown as Metric);
  }

  /** The cell of a series, which starts at zero. Keep it: finding it is the slow part. */
  cell(labels: Labels): Cell {
    const key = JSON.stringify(labels);
    let series = this.series.get(key);
    if (!series) {
      series = { labels, cell: this.newCell() };
      this.series.set(key, series);
    }
    return series.cell;
  }

  /** What the registry calls at a scrape. */
  get(): { name: string; help: string; type: string; values: Sample[] } {
    const values = [...this.series.values()].flatMap(({ labels, cell }) => this.samples(labels, cell));
    return { name: this.name, help: this.help, type: this.type, values };
  }

  protected abstract newCell(): Cell;
  protected abstract samples(labels: Labels, cell: Cell): Sample[];
}

export interface Count {
  value: number;
}

export class Counter extends Instrument<Count> {
  constructor(registry: Registry, name: string, help: string) {
    super(registry, name, help, "counter");
  }

  protected newCell(): Count {
    return { value: 0 };
  }

  protected samples(labels: Labels, { value }: Count): Sample[] {
    return [{ labels, value }];
  }
}

export class Distribution {
  sum = 0;
  /** One more than the bounds: the last is for what exceeds them all. */
  readonly counts: Float64Array;

  constructor(private readonly bounds: readonly number[]) {
    this.counts = new Float64Array(bounds.length + 1);
  }

  observe(value: number): void {
    let bucket = 0;
    while (bucket < this.bounds.length && value > (this.bounds[bucket] as number)) bucket++;
    (this.counts[bucket] as number)++;
    this.sum += value;
  }
}

export class Histogram extends Instrument<Distribution> {
  constructor(
    registry: Registry,
    name: string,
    help: string,
    private readonly bounds: readonly number[],
  ) {
    super(registry, name, help, "histogram");
  }

  protected newCell(): Distribution {
    return new Distribution(this.bounds);
  }

  protected samples(labels: Labels, { counts, sum }: Distribution): Sample[] {
    let total = 0;
    const buckets = [...counts].map((count, bucket) => {
      total += count;
      const le = String(this.bounds[bucket] ?? "+Inf");
      return { metricName: `${this.name}_bucket`, labels: { ...labels, le }, value: total };
    });
    return [
      ...buckets,
      { metricName: `${this.name}_sum`, labels, value: sum },
      { metricName: `${this.name}_count`, labels, value: total },
    ];
  }
}
