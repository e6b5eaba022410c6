import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Inventor } from "./invent.js";

/** Stands for the shop's help desk, to which a reviewer's links lead. */
export async function startItemPages({ truths }: Inventor): Promise<{ url: string; close(): void }> {
  const server = createServer((request, response) => {
    const reference = request.url?.slice(1) ?? "";
    const answers = truths.get(reference);
    const lines = Array.from(answers ?? [], ([question, { truth }]) => `${question}: ${truth}`);
    response
      .writeHead(answers ? 200 : 404, { "Content-Type": "text/plain; charset=utf-8" })
      .end(
        answers ? `${reference} is a synthetic item. The true answers are\n\n${lines.join("\n")}\n` : "No such item.\n",
      );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, close: () => server.close() };
}
