import { Counter, Gauge, Histogram, Registry } from "prom-client";

type Labels = Record<string, string | number>;

/** What has been counted for one series since the last scrape. */
export interface Cell {
  value: number;
}

/** A counter that every call adds to. Its cells spare the hot path prom-client's hashing of labels. */
export interface Tally {
  /** Starts the series at zero. Keep the cell: finding it is the slow part. */
  cell(labels: Labels): Cell;
}

export type Timer = (milliseconds: number) => void;

/** prom-client takes a run of observations several times faster than the same ones spread over calls. */
const TIMES_A_FLUSH = 256;

/** Makes prom-client's metrics under decilog's prefix, in one registry. */
export class Instruments {
  readonly registry = new Registry();

  counter(name: string, help: string, labelNames: string[] = [], collect?: () => void): Counter {
    return new Counter({ name: `decilog_${name}_total`, help, labelNames, collect, registers: [this.registry] });
  }

  gauge(name: string, help: string, labelNames: string[] = [], collect?: () => void): Gauge {
    return new Gauge({ name: `decilog_${name}`, help, labelNames, collect, registers: [this.registry] });
  }

  /** A histogram that every call adds to. Gives the function that starts an upstream's series. */
  timer(name: string, help: string, buckets: number[]): (upstream: string) => Timer {
    const flushes: (() => void)[] = [];
    const collect = (): void => {
      for (const flush of flushes) flush();
    };
    const options = { help, labelNames: ["upstream"], buckets, collect, registers: [this.registry] };
    const histogram = new Histogram({ name: `decilog_${name}_seconds`, ...options });
    return (upstream) => {
      const labels = { upstream };
      const waiting: number[] = [];
      const flush = (): void => {
        for (const ms of waiting.splice(0)) histogram.observe(labels, ms / 1000);
      };
      flushes.push(flush);
      histogram.zero(labels);
      return (ms) => {
        if (waiting.push(ms) === TIMES_A_FLUSH) flush();
      };
    };
  }

  /** A gauge that is read at each scrape. */
  watch(name: string, help: string, read: () => number): void {
    const gauge: Gauge = this.gauge(name, help, [], () => gauge.set(read()));
  }

  tally(name: string, help: string, labelNames: string[]): Tally {
    const cells = new Map<string, Cell & { labels: Labels }>();
    const counter: Counter = this.counter(name, help, labelNames, () => {
      for (const cell of cells.values()) {
        counter.inc(cell.labels, cell.value);
        cell.value = 0;
      }
    });
    return {
      cell(labels) {
        const key = JSON.stringify(labels);
        const cell = cells.get(key) ?? { labels, value: 0 };
        cells.set(key, cell);
        return cell;
      },
    };
  }
}
