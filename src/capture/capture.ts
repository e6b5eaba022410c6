import type { Project } from "../config/types.js";
import type { Unrecorded } from "../formats/unrecorded.js";
import { stateKeyFor } from "../record/state-hash.js";
import { CallEvents } from "./call-events.js";
import type { BodyReader } from "./reading/body-reader.js";

/** What proxied calls and posted exchanges share: the reader of bodies, and the subscribers. */
export class Capture {
  readonly calls = new CallEvents();
  private readonly stateKeys = new WeakMap<Project, Uint8Array>();

  constructor(
    readonly reader: BodyReader,
    private readonly secret: string,
    /** A posted exchange that is turned down is no call, and has no event. */
    readonly onRefusedExchange: (why: Unrecorded) => void,
  ) {}

  stateKey(project: Project): Uint8Array {
    let key = this.stateKeys.get(project);
    if (!key) {
      // A copy, so that sending it to a thread sends nothing else of Node's buffer pool.
      key = Uint8Array.from(stateKeyFor(this.secret, project.name));
      this.stateKeys.set(project, key);
    }
    return key;
  }
}
