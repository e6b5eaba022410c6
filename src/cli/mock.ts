import { createPublicKey, type KeyObject } from "node:crypto";
import { readFileSync } from "node:fs";
import { Command, InvalidArgumentError } from "commander";
import { messageOf } from "../errors.js";
import type { MockOptions } from "../mock/server.js";
import { parseShare } from "../share.js";

const DAY_MS = 86_400_000;

type Accuracies = [model: string, accuracy: number][];
type Flags = MockOptions & { accuracy?: Accuracies; noise?: number };

export function mockCommand(): Command {
  return new Command("mock")
    .description("run a stand-in upstream for every format, with seeded answers")
    .option("--port <number>", "port to listen on; 0 takes a free one", integerIn(0, 65535), 8802)
    .option("--host <address>", "address to listen on", "127.0.0.1")
    .option("--seed <number>", "the same seed gives the same answers (default: 1)", integerIn(0, 2 ** 32))
    .option("--model <name>", "the served model (default: what the vendor would answer with)")
    .option("--latency-ms <ms>", "wait before each answer", integerIn(0, DAY_MS))
    .option("--event-gap-ms <ms>", "wait between the events of a chat stream", integerIn(0, DAY_MS))
    .option("--error-rate <share>", "share of calls that fail, such as 0.05", share)
    .option(
      "--error-status <code>",
      "status of those failures; 200 puts the error inside a 200 (default: 500)",
      errorStatus,
    )
    .option("--accuracy <model=share>", "make a model right this often, such as laya=0.9; may be repeated", accuracies)
    .option("--noise <share>", "share of questions that those models answer afresh each time", share)
    .option("--reax-version <1|2>", "REAX response to send (default: 1)", integerIn(1, 2))
    .option("--reax-caller-key <file>", "Ed25519 public key (PEM) that must have signed each REAX call", publicKeyIn)
    .action(async ({ accuracy = [], noise, ...options }: Flags) => {
      const models = Object.fromEntries(accuracy.map(([model, accuracy]) => [model, { accuracy, noise }]));
      const { startMock } = await import("../mock/server.js");
      const { url } = await startMock({ ...options, models });
      console.log(`Mock upstream at ${url}. Its answers are made up.`);
      console.log(`Put decilog in front of it: decilog serve --upstream ${url}`);
    });
}

function integerIn(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Expected a whole number from ${least} to ${most}.`);
  };
}

function share(text: string): number {
  return parseShare(text);
}

function errorStatus(text: string): number {
  return text === "200" ? 200 : integerIn(400, 599)(text);
}

function accuracies(text: string, earlier: Accuracies = []): Accuracies {
  const [, model, value] = /^(.+)=(.+)$/.exec(text) ?? [];
  if (!model || !value) throw new InvalidArgumentError("Expected a model and a share, such as laya=0.9.");
  return [...earlier, [model, share(value)]];
}

function publicKeyIn(file: string): KeyObject {
  try {
    return createPublicKey(readFileSync(file));
  } catch (error) {
    throw new InvalidArgumentError(`Expected a PEM file with a public key (${messageOf(error)}).`);
  }
}
