import { InvalidArgumentError, Option } from "commander";
import { IANAZone } from "luxon";
import { DATE_ORDERS } from "./dates.js";

export function fromOption(): Option {
  return new Option("--from <time>", "from this date or time");
}

export function toOption(): Option {
  return new Option("--to <time>", "up to, and not including, this date or time");
}

export function dateOrderOption(): Option {
  return new Option("--date-order <order>", "how to read a date like 01/02/2026").choices(DATE_ORDERS);
}

export function timeZoneOption(): Option {
  return new Option("--time-zone <zone>", "zone of the times that have no offset").default("UTC").argParser(zoneNamed);
}

/** A name that means the same to Node and to Postgres, which takes CET as winter all year and +02:00 as west. */
function zoneNamed(typed: string): string {
  if (!/^[a-z]/i.test(typed) || !IANAZone.isValidZone(typed)) {
    throw new InvalidArgumentError("Expected a zone such as Europe/Berlin.");
  }
  const { timeZone } = new Intl.DateTimeFormat("en", { timeZone: typed }).resolvedOptions();
  // Node gives a renamed city its former name, such as Asia/Calcutta, which a recent Postgres may lack.
  return typed.startsWith(`${timeZone.split("/")[0]}/`) ? typed : timeZone;
}
