// Sends 30 MiB calls from a process of its own, so that they do not hold up the generator that is being timed.
import { openLoop, requestMaker } from "./load.js";
import { SHAPES } from "./shapes.js";

const body = SHAPES[process.argv[2]].body();
process.on("message", async ({ port, path, perSecond, seconds }) => {
  const latencies = await openLoop(port, requestMaker({ path, body }), { perSecond, seconds });
  process.send(latencies.length);
});
process.send("ready");
