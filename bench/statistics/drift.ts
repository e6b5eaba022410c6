import { caughtShare, falseAlarms, SHIFTS } from "../../test/drift/simulation.js";

/** The share of runs that catch each shift on its first day, and the false alarms in a month of steady traffic. */
export async function* drift(database, { runs }) {
  for (const [shift, before, after] of SHIFTS) {
    const caught = async (baselineDays) =>
      `${Math.round(100 * (await caughtShare(database, before, after, { runs, baselineDays })))}%`;
    yield { shift, "600 a side": await caught(1), "600 a day": await caught(7), verdict: "" };
  }
  const { size } = await falseAlarms(database, { days: 30, stepHours: 2, seed: 2 });
  const shift = "none: 100 questions for 30 days";
  yield { shift, "600 a side": "", "600 a day": `${size} alarms`, verdict: size > 0 ? "too many" : "" };
}
