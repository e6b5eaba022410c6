import { expect, onTestFinished, test, vi } from "vitest";
import { WorkerLane } from "../../src/capture/reading/worker-lane.js";
import { Budget } from "../../src/formats/body/byte-copy.js";

const script = new URL(
  `data:text/javascript,${encodeURIComponent(`
    import { parentPort } from "node:worker_threads";
    const acts = {
      answer: () => parentPort.postMessage({ result: { model: "m" }, rests: [] }),
      spin() { for (;;); },
      ignore() {},
      exit: () => process.exit(0),
      throw() { throw new Error("broken"); },
      nest: () => parentPort.postMessage(JSON.parse("[".repeat(5000) + "]".repeat(5000))),
    };
    parentPort.on("message", ({ job }) => acts[job.act]());`)}`,
);

function startLane() {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
  const [budget, warn] = [new Budget(1 << 20), vi.fn()];
  const lane = new WorkerLane({ budget, warn, script });
  onTestFinished(() => {
    lane.close();
    vi.useRealTimers();
  });
  return { lane, budget, warn, read: (act) => lane.read({ act }, Buffer.alloc(10)) };
}

test.each(["exit", "throw", "nest", "spin", "ignore"])(
  "a body that makes its thread %s fails alone, and is logged",
  async (act) => {
    const { read, budget, warn } = startLane();
    await read("answer");
    const [bad, next] = [read(act), read("answer")];
    if (act === "spin" || act === "ignore") vi.advanceTimersByTime(15_000);
    expect([await bad, await next]).toMatchObject([{ unrecorded: "internal" }, { model: "m" }]);
    expect([warn.mock.calls.length, budget.usedBytes]).toEqual([1, 0]);
  },
);

test("no body waits its turn for ever behind stuck ones", async () => {
  const { read } = startLane();
  const results = Promise.all(Array.from({ length: 50 }, () => read("ignore")));
  vi.advanceTimersByTime(45_000);
  expect(new Set((await results).map(({ unrecorded }) => unrecorded))).toEqual(new Set(["internal"]));
});

test("closing answers the bodies that wait", async () => {
  const { lane, read } = startLane();
  const waiting = read("ignore");
  lane.close();
  expect(await waiting).toMatchObject({ unrecorded: "shutdown" });
});
