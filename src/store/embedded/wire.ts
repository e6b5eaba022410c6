// The little of Postgres's wire protocol that sharing one session takes:
// https://www.postgresql.org/docs/current/protocol-message-formats.html

export const CANCEL_REQUEST = 80877102;
export const ENCRYPTION_REQUESTS = [80877103, 80877104];
export const TERMINATE = "X".charCodeAt(0);
/** The application_name of a client whose statement may be stopped for a write. */
export const GIVES_WAY = "decilog page";

function message(type: string, body: string | Buffer = ""): Buffer {
  const head = Buffer.from(`${type}\0\0\0\0`);
  head.writeInt32BE(4 + Buffer.byteLength(body), 1);
  return Buffer.concat([head, Buffer.from(body)]);
}

const READY_AND_IDLE = message("Z", "I");

export function endsIdle(output: Buffer): boolean {
  return output.subarray(-READY_AND_IDLE.length).equals(READY_AND_IDLE);
}

/** The first rollback keeps the Sync from committing, and the second counts where an error had the first skipped. */
export const ABANDON = Buffer.concat([message("Q", "rollback\0"), message("S"), message("Q", "rollback\0")]);
export const RESET = message("Q", "reset session authorization; reset role; reset all\0");

export function fatal(code: string, text: string): Buffer {
  return message("E", `SFATAL\0VFATAL\0C${code}\0M${text}\0\0`);
}

/** The answer to a start-up packet. A cancel request quotes `clientId`. */
export function greeting(clientId: number, serverVersion: string): Buffer {
  const parameters = {
    server_version: serverVersion,
    server_encoding: "UTF8",
    client_encoding: "UTF8",
    DateStyle: "ISO, MDY",
    TimeZone: "UTC",
    integer_datetimes: "on",
    standard_conforming_strings: "on",
  };
  const key = Buffer.alloc(8);
  key.writeInt32BE(clientId);
  return Buffer.concat([
    message("R", Buffer.alloc(4)),
    ...Object.entries(parameters).map(([name, value]) => message("S", `${name}\0${value}\0`)),
    message("K", key),
    READY_AND_IDLE,
  ]);
}

/** Cuts a client's bytes into whole messages, copying each byte about once however large the message. */
export class Inbox {
  #chunks: Buffer[] = [];
  #size = 0;
  #needed = 0;

  push(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#size += chunk.length;
  }

  /** The next whole message, if it has arrived. Start-up packets have no type byte before their length. */
  shift(typed: boolean): Buffer | undefined {
    const lengthAt = typed ? 1 : 0;
    if (this.#size < Math.max(this.#needed, lengthAt + 4)) return undefined;
    if (this.#chunks.length > 1) this.#chunks = [Buffer.concat(this.#chunks)];
    const bytes = this.#chunks[0] as Buffer;
    this.#needed = lengthAt + bytes.readInt32BE(lengthAt);
    if (this.#needed < (typed ? 5 : 8)) throw new Error("not the Postgres protocol");
    if (this.#size < this.#needed) return undefined;
    const whole = bytes.subarray(0, this.#needed);
    this.#chunks = [bytes.subarray(this.#needed)];
    this.#size -= this.#needed;
    this.#needed = 0;
    return whole;
  }
}
