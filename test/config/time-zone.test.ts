import { expect, test } from "vitest";
import { timeZoneOption } from "../../src/cli/date-options.js";

const zoneNamed = timeZoneOption().parseArg;

test.each([
  ["Asia/Kolkata", "Asia/Kolkata"],
  ["europe/berlin", "Europe/Berlin"],
  ["US/Pacific", "America/Los_Angeles"],
  ["utc", "UTC"],
])("--time-zone %s is given to Postgres as %s", (typed, zone) => expect(zoneNamed(typed)).toBe(zone));

test.each(["+02:00", "-0500", "Berlin", ""])("--time-zone %j is refused", (typed) => {
  expect(() => zoneNamed(typed)).toThrow("such as Europe/Berlin");
});
