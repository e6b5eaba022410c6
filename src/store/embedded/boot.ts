import {
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { type Extension, PGlite } from "@electric-sql/pglite";
import { adaptLibraries, postgresForSharedMemory, sharedMemory } from "./interrupt.js";
import { keepLargestFromOptimizer } from "./optimizer.js";
import { POSTGRES_MAJOR } from "./version.js";

const SETTINGS = {
  search_path: "decilog,public",
  // The default, fdatasync, does nothing in WebAssembly.
  wal_sync_method: "fsync",
  max_wal_size: "128MB",
  // A log file that is kept for reuse would keep erased text.
  wal_recycle: "off",
  // So a table's rewrite is not logged.
  wal_level: "minimal",
  max_wal_senders: 0,
  work_mem: "32MB",
  // The system caches the files too, and WebAssembly never gives memory back.
  shared_buffers: "32MB",
  // The descriptors are the proxy's too.
  max_files_per_process: 100,
};

const EMPTY_DATABASE = new URL("empty-database.json", import.meta.url);
const WASM_ENOSPC = 51;

interface NodeFs {
  stream_ops: { fsync?: (stream: { nfd: number }) => void };
  tryFSOperation(operation: () => void): void;
}

/** An extension is the one way to reach the WebAssembly runtime before Postgres starts. */
const runtime: Extension = {
  name: "runtime",
  async setup(_pglite, options) {
    // PGlite's file system ignores fsync.
    const reallySync = ({ NODEFS }: { NODEFS: NodeFs }): void => {
      NODEFS.stream_ops.fsync = (stream) => NODEFS.tryFSOperation(() => fsyncSync(stream.nfd));
    };
    return { emscriptenOpts: { ...options, wasmMemory: sharedMemory(), preRun: [...options.preRun, reallySync] } };
  },
};

/** Opens the database in `folder`, creating it if need be. The caller holds the folder's lock. */
export async function boot(folder: string): Promise<PGlite> {
  // While this file exists the folder is half made, and has never held a record.
  const unfinished = `${folder}.unfinished`;
  if (existsSync(unfinished)) rmSync(folder, { recursive: true, force: true });
  if (!existsSync(folder) || readdirSync(folder).length === 0) {
    writeFileSync(unfinished, "");
    sync(dirname(folder));
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    unpackEmptyDatabase(folder);
    for (const entry of [...readdirSync(folder, { recursive: true, encoding: "utf8" }), "."]) sync(join(folder, entry));
    rmSync(unfinished);
    sync(dirname(folder));
  }
  checkVersion(folder);
  const pglite = await start(folder);
  adaptLibraries(pglite);
  return pglite;
}

/** The build packs it as a list of folders, and of files with their gzipped contents in base64. */
function unpackEmptyDatabase(folder: string): void {
  for (const [path, contents] of JSON.parse(readFileSync(EMPTY_DATABASE, "utf8")) as [string, string?][]) {
    if (contents === undefined) mkdirSync(join(folder, path), { mode: 0o700 });
    else writeFileSync(join(folder, path), gunzipSync(Buffer.from(contents, "base64")), { mode: 0o600 });
  }
}

function checkVersion(folder: string): void {
  const major = readFileSync(join(folder, "PG_VERSION"), "utf8").trim();
  if (major === POSTGRES_MAJOR) return;
  throw new Error(
    `Postgres ${major} made it and this decilog embeds ${POSTGRES_MAJOR}; run "decilog move" with the decilog that made it`,
  );
}

async function start(folder: string): Promise<PGlite> {
  const pgliteWasmModule = await postgresForSharedMemory();
  await keepLargestFromOptimizer(pgliteWasmModule);
  let complaint: string | undefined;
  try {
    return await PGlite.create({
      dataDir: folder,
      startParams: [
        ...PGlite.defaultStartParams.filter((parameter) => parameter !== "-F"),
        ...Object.entries(SETTINGS).flatMap(([name, value]) => ["-c", `${name}=${value}`]),
      ],
      pgliteWasmModule,
      extensions: { runtime },
      onStderr(line) {
        complaint ??= /(?:FATAL|PANIC): +(.*)/.exec(line)?.[1];
        return false;
      },
    });
  } catch (error) {
    if (complaint) throw new Error(complaint);
    // The WebAssembly file system throws a bare number, from its own list.
    const { errno } = error as { errno?: number };
    if (error instanceof Error || errno === undefined) throw error;
    throw new Error(
      errno === WASM_ENOSPC ? "No space left on device" : `a file operation failed (WASI error ${errno})`,
    );
  }
}

function sync(path: string): void {
  const descriptor = openSync(path, "r");
  fsyncSync(descriptor);
  closeSync(descriptor);
}
