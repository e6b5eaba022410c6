import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import type { Address } from "../config/types.js";
import { codeOf, messageOf, UserError } from "../errors.js";

/** Room for a burst of new connections; past it the kernel makes clients wait a second. */
const BACKLOG = 4096;

/** Gives the URL that reaches the server from this machine. */
export async function listen(server: Server, { host, port }: Address, setting: string): Promise<string> {
  try {
    await once(server.listen({ host, port, backlog: BACKLOG }), "listening");
  } catch (error) {
    const cause = codeOf(error) === "EADDRINUSE" ? "the port is already in use" : messageOf(error);
    throw new UserError(`cannot listen on ${host}:${port}: ${cause}. Change \`${setting}\`.`);
  }
  const reachable = host === "0.0.0.0" || host === "::" ? "localhost" : host;
  return `http://${reachable.includes(":") ? `[${reachable}]` : reachable}:${(server.address() as AddressInfo).port}`;
}
