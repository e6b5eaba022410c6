import type { Sql } from "postgres";

/**
 * Lends clients of one connection each. The driver's own pool cannot drop one chosen connection, which is the only
 * way out of a transaction on a server that has gone silent.
 */
export class Pool {
  readonly #idle: Sql[] = [];
  readonly #open = new Set<Sql>();
  readonly #waiting = new Set<() => void>();
  #free: number;

  constructor(
    private readonly connect: () => Sql,
    size: number,
  ) {
    this.#free = size;
  }

  /** Runs `work` when fewer than `size` others are running. */
  async inTurn<T>(work: () => Promise<T>): Promise<T> {
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((resolve) => this.#waiting.add(resolve));
    try {
      return await work();
    } finally {
      const [next] = this.#waiting;
      if (next && this.#waiting.delete(next)) next();
      else this.#free++;
    }
  }

  borrow(): { client: Sql; reused: boolean } {
    const idle = this.#idle.pop();
    const client = idle ?? this.connect();
    this.#open.add(client);
    return { client, reused: idle !== undefined };
  }

  giveBack(client: Sql): void {
    if (this.#open.has(client)) this.#idle.push(client);
  }

  /** Whatever broke this connection has probably broken the idle ones too. */
  discard(client: Sql): void {
    for (const broken of [client, ...this.#idle.splice(0)]) {
      this.#open.delete(broken);
      void broken.end({ timeout: 0 });
    }
  }

  async close(): Promise<void> {
    const clients = [...this.#open];
    this.#open.clear();
    this.#idle.length = 0;
    await Promise.all(clients.map((client) => client.end({ timeout: 0.2 })));
  }
}
