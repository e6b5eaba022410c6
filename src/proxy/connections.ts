import { type Dispatcher, EnvHttpProxyAgent, Pool } from "undici";
import { MAX_HEADER_BYTES } from "./port.js";

const POOL_OPTIONS = {
  maxHeaderSize: MAX_HEADER_BYTES,
  allowH2: false,
  // Below the 5 s after which many servers close an idle connection: a POST that meets that close cannot be retried.
  keepAliveTimeout: 4000,
} satisfies Pool.Options;

export type Sending = Dispatcher.DispatchOptions & { headers: string[]; exactHeaders: string[] };

/** undici's proxy agent turns the headers into an object, which loses repeats. This puts the list back. */
class ExactHeadersPool extends Pool {
  override dispatch(options: Dispatcher.DispatchOptions, handler: Dispatcher.DispatchHandler): boolean {
    return super.dispatch({ ...options, headers: (options as Sending).exactHeaders }, handler);
  }
}

/** Kept-alive connections, by origin. They outlive a reload of the config. */
export class Connections {
  private readonly dispatchers = new Map<string, Dispatcher>();

  private readonly closing = new Set<Dispatcher>();
  /** Busy and idle. */
  count = 0;

  constructor(private readonly env: NodeJS.ProcessEnv) {}

  to(origin: string): Dispatcher {
    let dispatcher = this.dispatchers.get(origin);
    if (!dispatcher) {
      dispatcher = this.open(origin);
      dispatcher.on("connect", () => this.count++).on("disconnect", () => this.count--);
      this.dispatchers.set(origin, dispatcher);
    }
    return dispatcher;
  }

  /** Closes the connections to other origins: the idle ones now, and the rest as their calls end. */
  keepOnly(origin: string): void {
    for (const [other, dispatcher] of this.dispatchers) {
      if (other === origin) continue;
      this.dispatchers.delete(other);
      this.closing.add(dispatcher);
      dispatcher.close(() => this.closing.delete(dispatcher));
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.dispatchers.values(), ...this.closing].map((dispatcher) => dispatcher.destroy()));
  }

  private open(origin: string): Dispatcher {
    const httpsProxy = this.env.https_proxy || this.env.HTTPS_PROXY;
    if (!httpsProxy || !origin.startsWith("https:")) return new Pool(origin, POOL_OPTIONS);
    return new EnvHttpProxyAgent({
      ...POOL_OPTIONS,
      httpProxy: "",
      // As curl does, take a bare host and port for an HTTP proxy.
      httpsProxy: httpsProxy.includes("://") ? httpsProxy : `http://${httpsProxy}`,
      noProxy: this.env.no_proxy || this.env.NO_PROXY || "",
      factory: (target, options) => new ExactHeadersPool(target, options),
    });
  }
}
