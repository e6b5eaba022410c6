import type { RequestListener, Server } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { checkExposure } from "../access/exposure.js";
import { callLog } from "../capture/call-log.js";
import { Capture } from "../capture/capture.js";
import { BodyReader } from "../capture/reading/body-reader.js";
import type { Config } from "../config/types.js";
import type { UserError } from "../errors.js";
import { type Log, throttled } from "../log.js";
import { Metrics } from "../metrics/metrics.js";
import { createPort } from "../proxy/port.js";
import { ProxyServer } from "../proxy/server.js";
import { IN_PROCESS } from "../record/exchange-record.js";
import { recordJson } from "../record/record-json.js";
import type { Database } from "../store/connection/database.js";
import { startStore } from "../store/store.js";
import { openDataFolder } from "./data-folder.js";
import { descriptorShares } from "./descriptors.js";
import { startFeatures } from "./features.js";
import { listen } from "./listen.js";
import { checkReload } from "./reload.js";
import { fingerprintOf } from "./secret.js";
import { tapInto } from "./tap.js";

export interface Service {
  proxyUrl: string;
  adminUrl: string;
  database: Database;
  /** Resolves if the database turns the first contact away for good, as with a wrong password. */
  rejected: Promise<UserError>;
  /** Takes the new config's upstreams, prices, projects, keys and hosts. Calls in flight keep the old ones. */
  reload(config: Config): void;
  /** Gives the number of records that stay on disk. */
  stop(deadlines?: Config["shutdown"]): Promise<number>;
}

/** The composition root: the one place where the parts meet. */
export async function startService(initial: Config, log: Log): Promise<Service> {
  checkExposure(initial);
  let config = initial;
  const currentConfig = (): Config => config;
  const warn = throttled(log);
  const stopping = new AbortController();
  const metrics = new Metrics();
  metrics.configure(config);
  const shares = descriptorShares();
  const port = (name: "proxy" | "admin", max: number): Server => {
    metrics.shed.inc({ port: name }, 0);
    const onShed = (): void => {
      metrics.shed.inc({ port: name });
      warn(`shed ${name}`, {}, `Closing idle connections: the ${name} port has ${max}, all that \`ulimit -n\` allows.`);
    };
    return createPort({ max, onShed });
  };

  const folder = await openDataFolder(config, {
    dropped: (reason, decisions) => metrics.dropped.inc({ reason }, decisions),
    trouble: (kind, message) => warn(`spool ${kind}`, {}, message),
  });
  const { spool } = folder;
  const reader = new BodyReader(config.copyMaxBytes, warn);
  const capture = new Capture(reader, folder.secret, ({ unrecorded: reason, cause }) => {
    metrics.records.unrecorded.inc({ upstream: IN_PROCESS, reason });
    warn(`${IN_PROCESS} ${reason}`, { upstream: IN_PROCESS, reason }, `A posted exchange was refused: ${cause}.`);
  });
  capture.calls.subscribe({
    finished: ({ record, reply }) =>
      spool.append(recordJson(record), record.decisions.length, record.shadow_of ? [] : reply?.definitions),
  });
  capture.calls.subscribe(metrics.records);
  capture.calls.subscribe(callLog(warn));
  const proxy = new ProxyServer(
    port("proxy", shares.proxyConnections),
    shares.calls,
    currentConfig,
    tapInto(capture, metrics),
    warn,
  );
  metrics.watch("spool_bytes", "Bytes that wait in the spool.", () => spool.bytes);
  metrics.watch("spool_max_bytes", "The size at which the spool drops records.", () => spool.maxBytes);
  metrics.watch("spool_oldest_age_seconds", "How long the oldest record has waited.", () => spool.oldestAgeMs / 1000);
  metrics.watch("calls_in_flight", "Calls being forwarded now.", () => proxy.callsInFlight);
  metrics.watch("copy_bytes", "Memory held by copies of bodies.", () => reader.heldBytes);

  const whileStarting: RequestListener = (request, response) => {
    const headers = { "Retry-After": "1", "Content-Type": "application/json" };
    response.writeHead(request.url === "/healthz" ? 200 : 503, headers).end('{"status":"starting"}');
  };
  const adminPort = port("admin", shares.adminConnections).on("request", whileStarting);
  let proxyUrl: string;
  let adminUrl: string;
  try {
    proxyUrl = await listen(proxy.server, config.listen, "listen");
    adminUrl = await listen(adminPort, config.adminListen, "admin_listen");
  } catch (error) {
    await proxy.close(0);
    await folder.lock.release();
    throw error;
  }

  const store = startStore({
    currentConfig,
    backlog: spool,
    secretFingerprint: fingerprintOf(folder.secret),
    log,
    events: metrics.storeEvents,
  });
  const { database } = store;
  const parts = { capture, metrics, currentConfig, database, warn, stopping: stopping.signal };
  const features = startFeatures(parts);

  // Calls are forwarded and spooled from here on, while the slowest modules load.
  const { startAdmin } = await import("./admin/start.js");
  const admin = startAdmin(parts, proxyUrl, log);
  adminPort.off("request", whileStarting).on("request", admin.listener);

  return {
    proxyUrl,
    adminUrl,
    database,
    rejected: store.rejected,

    reload(next) {
      const waiting = checkReload(initial, config, next);
      if (waiting.length > 0) log.warn(`The change to ${waiting.join(", ")} needs a restart.`);
      config = next;
      metrics.configure(config);
    },

    async stop({ delayMs, callsMs, drainMs } = config.shutdown) {
      stopping.abort();
      proxy.stopKeepingAlive();
      await sleep(delayMs);
      const cut = await proxy.close(callsMs);
      if (cut > 0) log.warn({ calls: cut }, `Cut ${cut} calls that outlasted \`shutdown.calls_s\`.`);
      await features.stop();
      await store.drain(drainMs);
      adminPort.close().closeAllConnections();
      await Promise.all([admin.close(), store.close()]);
      const left = await spool.close();
      reader.close();
      await folder.lock.release();
      return left;
    },
  };
}
