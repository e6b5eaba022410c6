import { once } from "node:events";
import { connect, createServer } from "node:net";

/**
 * A TCP relay in front of a Postgres on this machine, which can fail the way a network does. `url` reaches the same
 * database through it, in plain text so that the relay can see commits.
 */
export async function startFaultRelay(databaseUrl) {
  const target = new URL(databaseUrl);
  const links = new Set();
  let mode = "pass";
  let trap;

  const server = createServer((client) => {
    if (mode === "refuse") return client.resetAndDestroy();
    const link = { client, server: connect(target.port, target.hostname), dropping: mode === "drop", wrote: false };
    link.cut = () => {
      links.delete(link);
      link.client.destroy();
      link.server.destroy();
    };
    links.add(link);
    for (const socket of [link.client, link.server]) {
      // Where packets are dropped, the other side never hears of a close.
      socket.setNoDelay().on("close", () => link.dropping || link.cut());
      socket.on("error", () => {});
    }
    link.client.on("data", (bytes) => {
      if (link.dropping) return;
      link.wrote ||= trap !== undefined && bytes.includes(trap.marker);
      if (link.wrote && bytes.includes("commit\0")) {
        link.wrote = false;
        link.sprung = trap;
        trap = undefined;
        if (link.sprung?.when === "before") return spring(link);
      }
      link.server.write(bytes);
    });
    link.server.on("data", (bytes) => {
      if (link.sprung) spring(link);
      else if (!link.dropping) link.client.write(bytes);
    });
  });

  function spring(link) {
    link.cut();
    link.sprung.resolve();
  }

  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = new URL(databaseUrl);
  url.port = server.address().port;
  url.searchParams.set("sslmode", "disable");
  const cutAll = () => links.forEach((link) => void link.cut());

  return {
    url: url.href,
    /** Breaks every connection, and refuses new ones. */
    refuse() {
      mode = "refuse";
      cutAll();
    },
    /** Drops every packet. The connections it catches stay dead, as after a failover. */
    drop() {
      mode = "drop";
      for (const link of links) link.dropping = true;
    },
    heal() {
      mode = "pass";
    },
    /** Cuts the next transaction that carries records, just "before" or "after" the server commits it. */
    cutAtCommit: (when) =>
      new Promise((resolve) => {
        trap = { when, marker: '"question_count"', resolve };
      }),
    close() {
      cutAll();
      server.close();
    },
  };
}
