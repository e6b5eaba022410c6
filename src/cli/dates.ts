import { DateTime, FixedOffsetZone } from "luxon";

export const DATE_ORDERS = ["dmy", "mdy"] as const;

export interface DateOptions {
  /** How to read 01/02/2026. */
  dateOrder?: (typeof DATE_ORDERS)[number];
  /** The zone of times that carry no offset. */
  timeZone?: string;
}

const MONTHS = "january february march april may june july august september october november december".split(" ");

const TIME = /(?:T|,?\s+)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?\s*([ap]m)?\s*(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$/i;
const YEAR_FIRST = /^(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})$/;
const YEAR_LAST = /^(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d\d)$/;
const DAY_THEN_NAME = /^(?<day>\d{1,2})[ -](?<month>[a-z]{3,})\.?[ -](?<year>\d{4})$/i;
const NAME_THEN_DAY = /^(?<month>[a-z]{3,})\.? (?<day>\d{1,2}),? (?<year>\d{4})$/i;

/**
 * Gives the function that turns a date as people write it into RFC 3339. It throws a RangeError, whose message says
 * what to do, for one that is not a date or could mean two.
 */
export function dateReader({ dateOrder, timeZone = "UTC" }: DateOptions): (text: string) => string {
  return (text) => {
    const time = TIME.exec(text);
    const [year, month, day] = calendarDay(text.slice(0, time?.index), dateOrder, text);
    const [, hour = "0", minute = "0", second = "0", fraction = "", half, offset] = time ?? [];
    const hours = half ? (Number(hour) % 12) + (/^p/i.test(half) ? 12 : 0) : Number(hour);
    const wall = { year, month, day, hour: hours, minute: Number(minute), second: Number(second) };
    const zone = offset ? zoneAt(offset) : timeZone;
    const isOnTheClock = year >= 100 && Number(hour) <= (half ? 12 : 23);
    const moment = DateTime.fromObject(wall, { zone });
    if (!isOnTheClock || !moment.isValid) {
      throw new RangeError(`"${text}" is not in the calendar${dateOrder ? ` when read as ${dateOrder}` : ""}`);
    }
    // An hour that the clocks repeat is read as its first passing.
    const instant = Math.min(...moment.getPossibleOffsets().map((passing) => passing.toMillis()));
    return `${new Date(instant).toISOString().slice(0, 20)}${fraction.slice(0, 6).replace(/0+$/, "").padEnd(3, "0")}Z`;
  };
}

function calendarDay(date: string, order: DateOptions["dateOrder"], whole: string): [number, number, number] {
  const yearFirst = YEAR_FIRST.exec(date);
  if (yearFirst) return [Number(yearFirst[1]), Number(yearFirst[2]), Number(yearFirst[3])];

  const named = (DAY_THEN_NAME.exec(date) ?? NAME_THEN_DAY.exec(date))?.groups;
  const month = named ? MONTHS.findIndex((name) => name.startsWith(String(named.month).toLowerCase())) + 1 : 0;
  if (named && month) return [Number(named.year), month, Number(named.day)];

  const [, first, second, year] = YEAR_LAST.exec(date)?.map(Number) ?? [];
  if (first === undefined || second === undefined || year === undefined) {
    throw new RangeError(`"${whole}" is not a date; write it as 2026-11-30 or 2026-11-30T14:05:00Z`);
  }
  if (!order && (year < 100 || (first <= 12 && second <= 12 && first !== second))) {
    throw new RangeError(`"${whole}" could have the day or the month first; say --date-order dmy or --date-order mdy`);
  }
  const fullYear = year < 100 ? 2000 + year : year;
  return (order ? order === "dmy" : first > 12) ? [fullYear, second, first] : [fullYear, first, second];
}

function zoneAt(offset: string): FixedOffsetZone {
  return FixedOffsetZone.parseSpecifier(`UTC${offset.replace(/^[a-z]+$/i, "").replace(/(\d\d)(\d\d)$/, "$1:$2")}`);
}
