import type { Socket } from "node:net";
import type { Borrower, Session } from "./session.js";
import { POSTGRES_MAJOR } from "./version.js";
import { CANCEL_REQUEST, ENCRYPTION_REQUESTS, fatal, GIVES_WAY, greeting, Inbox, TERMINATE } from "./wire.js";

/** One connection to the embedded database. */
export class Client implements Borrower {
  givesWay = false;
  readonly #inbox = new Inbox();
  #wake?: () => void;
  #gone = false;
  /** Set only while this client has the session. */
  #state?: { running: boolean; since: number };

  constructor(
    private readonly socket: Socket,
    private readonly session: Session,
  ) {
    socket.on("data", (chunk) => {
      this.#inbox.push(chunk);
      this.#wake?.();
    });
    socket.on("error", () => {});
    socket.on("close", () => this.#leave());
  }

  /** Serves the connection to its end. `cancel` is told which client a cancel request names. */
  async serve(id: number, cancel: (id: number) => void): Promise<void> {
    try {
      let packet = await this.#next(false);
      while (packet && ENCRYPTION_REQUESTS.includes(packet.readInt32BE(4))) {
        this.socket.write("N");
        packet = await this.#next(false);
      }
      if (packet?.readInt32BE(4) === CANCEL_REQUEST) return cancel(packet.readInt32BE(8));
      this.givesWay = packet?.includes(`application_name\0${GIVES_WAY}\0`) ?? false;
      this.socket.write(greeting(id, POSTGRES_MAJOR));
      while (!this.#gone) {
        const first = await this.#next(true);
        if (first) await this.session.lend(this, () => this.#transact(first));
      }
    } catch {
      // The engine has ended, or the bytes were not Postgres's protocol. Either way the connection is over.
    } finally {
      this.socket.destroySoon();
    }
  }

  get idleMs(): number | undefined {
    return this.#state?.running === false ? performance.now() - this.#state.since : undefined;
  }

  cancel(): void {
    if (this.#state?.running) this.session.engine.interrupt();
  }

  dismiss(code: string, reason: string): void {
    if (this.#gone) return;
    this.socket.write(fatal(code, reason));
    this.socket.destroySoon();
    this.#leave();
  }

  async #transact(first: Buffer): Promise<boolean> {
    if (this.#gone) return true;
    try {
      for (let message: Buffer | undefined = first; message; message = await this.#next(true)) {
        this.#state = { running: true, since: performance.now() };
        // A copy, because a view would take all of its buffer to the other thread.
        const order = new Uint8Array(message);
        if (await this.session.engine.run(order, (output) => this.#gone || this.socket.write(output))) return true;
        this.#state = { running: false, since: performance.now() };
      }
      return false;
    } finally {
      this.#state = undefined;
    }
  }

  /** The next message, or undefined once the client has left. */
  async #next(typed: boolean): Promise<Buffer | undefined> {
    while (!this.#gone) {
      const message = this.#inbox.shift(typed);
      if (typed && message?.[0] === TERMINATE) this.#leave();
      else if (message) return message;
      else {
        await new Promise<void>((resolve) => {
          this.#wake = resolve;
        });
      }
    }
    return undefined;
  }

  #leave(): void {
    this.#gone = true;
    this.#wake?.();
    this.cancel();
  }
}
