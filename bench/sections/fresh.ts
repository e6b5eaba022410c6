import { execFile } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { tempFolder } from "../../test/support/decilog.js";
import { findProgram } from "../../test/support/programs.js";
import { startBare, startRecording, startRelease } from "../rig/contenders.js";
import { measure, printTable, ratios, spread, times, using, valuesOf } from "../rig/measure.js";
import { RELEASE } from "../rig/peers.js";
import { NUMBER, prefixOf, SHAPES } from "../rig/shapes.js";

const ROUNDS = 3;
const shape = SHAPES.three;
const [BEFORE, AFTER] = shape.body().split(NUMBER);
const SCRIPT = `
  local headers = { ["Content-Type"] = "application/json", Authorization = "Bearer sk-0123456789abcdef" }
  local number = 1e11
  function request()
    number = number + 1
    return wrk.format("POST", nil, headers, [==[${BEFORE}]==] .. string.format("%.0f", number) .. [==[${AFTER}]==])
  end`;

async function wrk(script, contender, seconds) {
  const url = `http://127.0.0.1:${contender.port}${contender.proxy ? `/${shape.upstream}` : ""}${prefixOf(shape)}${shape.path}`;
  const { stdout } = await promisify(execFile)("wrk", ["-t1", "-c32", `-d${Math.ceil(seconds)}`, "-s", script, url]);
  if (/Non-2xx|Socket errors/.test(stdout)) throw new Error(stdout);
  return { calls: Number(/(\d+) requests in/.exec(stdout)[1]), seconds };
}

/** As a newcomer measures it: a new process for each round, another load generator, and a short warm-up. */
export async function fresh(rig) {
  if (!findProgram("wrk")) return console.log("\nThe section `fresh` needs wrk, and was skipped.");
  const folder = tempFolder();
  const script = join(folder, "call.lua");
  writeFileSync(script, SCRIPT);
  const runs = {};
  for (let round = 0; round < ROUNDS; round++) {
    await using(
      [startBare(rig.upstream), startRelease(rig), startRecording(rig.upstream, rig.cluster)],
      async (all) => {
        for (const contender of all) {
          await measure(contender, shape, () => wrk(script, contender, 4 * rig.scale));
          runs[contender.name] ??= [];
          runs[contender.name].push(await measure(contender, shape, () => wrk(script, contender, rig.scale)));
          // wrk does not count the calls that were in flight when it stopped.
          if ((await contender.storedRows?.()) < contender.expectedRows) process.exitCode = 1;
        }
      },
    );
  }
  rmSync(folder, { recursive: true });
  const rows = Object.entries(runs).map(([name, own]) => [
    name,
    spread(valuesOf(own)),
    ...[runs["bare forwarder"], runs[RELEASE]].map((base) => spread(ratios(own, base), times)),
  ]);
  printTable("A fresh process under wrk", ["Proxy", "CPU a call, µs", "Times bare", `Times ${RELEASE}`], rows);
}
