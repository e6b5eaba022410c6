// Starting programs, and reading their CPU and memory from Linux's /proc.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const MICROSECONDS_A_TICK = 10_000;

export const scriptArgs = (name) => [
  ...(name.endsWith(".ts") ? ["--import", "tsx"] : []),
  fileURLToPath(new URL(name, import.meta.url)),
];

export async function untilListening(port) {
  for (const deadline = Date.now() + 30_000; Date.now() < deadline; await sleep(2)) {
    const socket = connect(port, "127.0.0.1");
    if (await once(socket, "connect").catch(() => false)) return void socket.destroy();
  }
  throw new Error(`nothing listens on port ${port}`);
}

export async function startProgram(command, args, port, options = {}) {
  const child = spawn(command, args, { stdio: ["ignore", "ignore", "inherit"], ...options });
  const exited = once(child, "exit");
  const end = () => child.kill();
  process.setMaxListeners(0).on("exit", end);
  await untilListening(port);
  return { port, pid: child.pid, stop: () => end() && exited };
}

function readProc(path) {
  try {
    return readFileSync(`/proc/${path}`, "utf8");
  } catch {
    return "";
  }
}

/** User and system time of a process, with all its threads and all its descendants, living or dead. */
export function cpuMicroseconds(pid) {
  const all = readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .map((name) => ({ pid: Number(name), fields: readProc(`${name}/stat`).split(") ").at(-1).split(" ").map(Number) }));
  const ticksOf = ({ pid: parent, fields }) =>
    [...fields.slice(11, 15), ...all.filter((other) => other.fields[1] === parent).map(ticksOf)].reduce(
      (a, b) => a + b,
    );
  const root = all.find((entry) => entry.pid === pid);
  return root ? ticksOf(root) * MICROSECONDS_A_TICK : 0;
}

/** `VmRSS` is now and `VmHWM` the peak. */
export function memoryMib(pid, field = "VmRSS") {
  return Math.round(Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readProc(`${pid}/status`))?.[1]) / 1024);
}
