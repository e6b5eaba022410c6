import { expect, test } from "vitest";
import { dateReader } from "../../src/cli/dates.js";

const NEW_YORK = { timeZone: "America/New_York" };

test.each([
  ["2026-11-30", {}, "2026-11-30T00:00:00.000Z"],
  ["2026/1/2 3:04", {}, "2026-01-02T03:04:00.000Z"],
  ["2026-11-30 14:05:06.123456+00", {}, "2026-11-30T14:05:06.123456Z"],
  ["2026-11-30T14:05:06+0530", NEW_YORK, "2026-11-30T08:35:06.000Z"],
  ["30.11.2026", {}, "2026-11-30T00:00:00.000Z"],
  ["11/30/2026, 12:30 AM", {}, "2026-11-30T00:30:00.000Z"],
  ["01/02/26 1:30 pm", { dateOrder: "dmy" }, "2026-02-01T13:30:00.000Z"],
  ["01/02/2026", { dateOrder: "mdy" }, "2026-01-02T00:00:00.000Z"],
  ["3 Nov 2026", {}, "2026-11-03T00:00:00.000Z"],
  ["September 3, 2026", NEW_YORK, "2026-09-03T04:00:00.000Z"],
  ["2026-11-01 01:30", NEW_YORK, "2026-11-01T05:30:00.000Z"],
  ["2026-11-01 02:30", NEW_YORK, "2026-11-01T07:30:00.000Z"],
  ["2026-03-08 02:30", NEW_YORK, "2026-03-08T07:30:00.000Z"],
])("%s with %o is %s", (text, options, instant) => {
  expect(dateReader(options)(text)).toBe(instant);
});

test.each([
  ["01/02/2026", {}, "--date-order"],
  ["26-11-30", {}, "--date-order"],
  ["11/30/2026", { dateOrder: "dmy" }, "not in the calendar when read as dmy"],
  ["2026-02-30", {}, "not in the calendar"],
  ["2026-02-03 25:00", {}, "not in the calendar"],
  ["46329", {}, "not a date"],
  ["2026-11-30 14:05 EST", {}, "not a date"],
])("%s with %o is refused", (text, options, message) => {
  expect(() => dateReader(options)(text)).toThrow(message);
});
