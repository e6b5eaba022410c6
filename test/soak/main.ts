// npm run soak -- [--minutes 10 | --kills 50] [--only postgres|embedded]
// Random faults under load, or nothing but kill -9. It fails if an id that a client received is not stored exactly once.
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { formatTable } from "../../src/cli/output/table.js";
import { EMBEDDED_FAULTS, killProxy, POSTGRES_FAULTS } from "../faults/faults.js";
import { createRig } from "../faults/rig.js";
import { hasPostgres, startPostgres } from "../support/postgres.js";
import { Tally } from "./tally.js";

const { values: options } = parseArgs({
  options: { minutes: { type: "string", default: "10" }, kills: { type: "string" }, only: { type: "string" } },
});
const KILL = "kill -9";
const LOCK_HELD_MS = 30_000;
const MAX_MEMORY_MIB = 250;
const between = (least, most) => least + Math.random() * (most - least);

/** Every fault in a random order, again and again, with a calm spell after each. */
async function randomFaults(rig, faults, tally) {
  const end = performance.now() + Number(options.minutes) * 60_000;
  for (let round = []; performance.now() < end; ) {
    if (round.length === 0) round = Object.keys(faults).sort(() => Math.random() - 0.5);
    const name = round.pop();
    await tally.during(name, async () => {
      const mend = await faults[name](rig);
      await sleep(name === "locked" ? LOCK_HELD_MS : between(1000, 12_000));
      await mend?.();
      await rig.databaseIs(true);
    });
    await tally.during("(calm)", () => sleep(between(1000, 4000)));
  }
}

async function kills(rig, tally) {
  for (let kill = 0; kill < Number(options.kills); kill++) {
    await tally.during(KILL, async () => {
      // The rest come while the database is still being opened.
      if (Math.random() < 0.7) await rig.databaseIs(true);
      await sleep(between(50, 800));
      await killProxy(rig);
    });
  }
}

async function soak(kind) {
  const cluster = kind === "postgres" ? await startPostgres() : undefined;
  const rig = await createRig({ cluster, created: await cluster?.createDatabase() });
  try {
    await rig.start();
    await rig.databaseIs(true);
    rig.startTraffic({ clients: 8, pauseMs: 15 });
    const tally = new Tally(rig);
    const faults = { [KILL]: killProxy, ...(cluster ? POSTGRES_FAULTS : EMBEDDED_FAULTS) };
    await (options.kills ? kills(rig, tally) : randomFaults(rig, faults, tally));
    const ids = await rig.settle(300_000);
    const rows = tally.rows();
    console.log(`\n${kind}\n\n${formatTable(rows)}\n\n${formatTable([ids])}`);
    return [
      ids.received === 0 && "no call was answered",
      (ids.missing > 0 || ids.doubled > 0 || ids.miscounted !== 0) && "the ids stored are not the ids received",
      rows.some((row) => row.fault !== KILL && row.failed > 0) && "a call failed while the proxy was running",
      cluster && rows.some((row) => row.rss_mib > MAX_MEMORY_MIB) && `memory passed ${MAX_MEMORY_MIB} MiB`,
    ].flatMap((problem) => (problem ? `${kind}: ${problem}` : []));
  } finally {
    await rig.close();
    await cluster?.close();
  }
}

const kinds = ["postgres", "embedded"].filter((kind) => (options.only ?? kind) === kind);
if (kinds.length === 0 || !(Number(options.kills ?? options.minutes) > 0))
  throw new Error("Bad flags: see the top of this file");
if (kinds.includes("postgres") && !hasPostgres) throw new Error("Install Postgres, or pass --only embedded");
const problems = (await Promise.all(kinds.map(soak))).flat();
console.log(problems.length === 0 ? "\nPassed." : `\nFAILED\n${problems.join("\n")}`);
process.exit(problems.length === 0 ? 0 : 1);
