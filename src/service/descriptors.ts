/** For the spool, the database, the threads, shadows and name look-ups. */
const RESERVED = 160;

export interface DescriptorShares {
  proxyConnections: number;
  /** Each holds a connection to its upstream, even after its client has left. */
  calls: number;
  adminConnections: number;
}

/** Divides the process's limit on open files. Call it before any socket is open: a report looks up each one's name. */
export function descriptorShares(): DescriptorShares {
  const { userLimits } = process.report.getReport() as { userLimits: { open_files: { soft: number | "unlimited" } } };
  const { soft } = userLimits.open_files;
  const spare = soft === "unlimited" ? Number.POSITIVE_INFINITY : Math.max(soft - RESERVED, soft / 4);
  const share = (part: number): number => Math.floor(spare * part);
  // More connections than calls, so that the call that is one too many can be told why.
  return { proxyConnections: share(0.48), calls: share(0.44), adminConnections: share(0.08) };
}
