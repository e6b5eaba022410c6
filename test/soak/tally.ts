/** What the clients saw, and the proxy's memory, during each kind of fault. */
export class Tally {
  #byFault = new Map();

  constructor(private readonly rig) {}

  async during(fault, work) {
    const { traffic } = this.rig;
    const sum = this.#byFault.get(fault) ?? { times: 0, failed: 0, latencies: [], bytes: 0 };
    this.#byFault.set(fault, sum);
    const [answered, failed] = [traffic.latencies.length, traffic.failures];
    const sample = async () => {
      const scrape = await this.rig.decilog.metrics().catch(() => "");
      sum.bytes = Math.max(sum.bytes, Number(/^process_resident_memory_bytes (\d+)/m.exec(scrape)?.[1] ?? 0));
    };
    const sampling = setInterval(sample, 1000);
    await work().finally(() => clearInterval(sampling));
    await sample();
    sum.times++;
    sum.failed += traffic.failures - failed;
    sum.latencies = sum.latencies.concat(traffic.latencies.slice(answered));
  }

  rows() {
    return [...this.#byFault.keys()].sort().map((fault) => {
      const { times, failed, latencies, bytes } = this.#byFault.get(fault);
      const sorted = Float64Array.from(latencies).sort();
      const percentile = (share) => sorted[Math.floor(sorted.length * share)]?.toFixed(1);
      const rss_mib = Math.round(bytes / 2 ** 20);
      return { fault, times, calls: sorted.length, failed, p50_ms: percentile(0.5), p99_ms: percentile(0.99), rss_mib };
    });
  }
}
