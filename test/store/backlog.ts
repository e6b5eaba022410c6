import { Spool } from "../../src/spool/spool.js";

/** A real spool that holds these calls (see ../sql/calls.ts). Any trouble in it fails the caller. */
export async function spoolOf(folder, calls) {
  const fail = (...details) => {
    throw new Error(`the spool reports ${details.join(": ")}`);
  };
  const spool = await Spool.open(folder, 2 ** 32, { dropped: fail, trouble: fail });
  await append(spool, calls);
  return spool;
}

export function append(spool, calls) {
  const definitionOf = ({ id, line }) => ({ questionId: id, json: line.slice(line.indexOf('"definition":') + 13, -1) });
  return Promise.all(
    calls.map(({ record, questions }) =>
      spool.append(JSON.stringify(record), record.decisions.length, questions.map(definitionOf)),
    ),
  );
}
