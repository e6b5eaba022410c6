import { UserError } from "../../errors.js";

/** The database cannot do the work now. It says nothing about the work itself, which may be tried again. */
export class DatabaseUnavailable extends UserError {
  constructor(
    message: string,
    /** The SQLSTATE, or the system's or driver's error code. */
    readonly code?: string,
  ) {
    super(message);
  }
}

/** Unavailable in a way that waiting does not mend, such as a wrong password. */
export class DatabaseUnusable extends DatabaseUnavailable {}
