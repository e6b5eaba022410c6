import { InvalidArgumentError, Option } from "commander";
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
  return new Option("--time-zone <zone>", "zone of the times that have no offset").default("UTC").argParser((zone) => {
    try {
      return new Intl.DateTimeFormat("en", { timeZone: zone }).resolvedOptions().timeZone;
    } catch {
      throw new InvalidArgumentError("Expected a zone such as Europe/Berlin.");
    }
  });
}
