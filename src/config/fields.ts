import * as z from "zod";

/** The name of an upstream, a project or a key. */
export const NAME = { pattern: /^\w[\w.-]{0,63}$/, description: "a name of 1 to 64 letters, digits, _, . and -" };
const MAX_TIMER_SECONDS = 86_400;

export const expected = (what: string): { error: string } => ({ error: `expected ${what}` });

/** `${VAR}` can only stand in a string, so a number may come as one. */
export function number(what: string, isValid: (value: number) => boolean): z.ZodType<number> {
  const fromText = (value: unknown): unknown => (typeof value === "string" && value.trim() ? Number(value) : value);
  return z.preprocess(fromText, z.number(expected(what)).refine(isValid, expected(what)));
}

/**
 * In YAML, a key with nothing after it is null. It means the same as leaving the key out. An unknown one is still an
 * error: that is what `{ url:http://a }` and the `042` of `{ input: 0,042 }` become.
 */
export function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const withoutNulls = (value: unknown): unknown =>
    typeof value === "object" && !Array.isArray(value)
      ? Object.fromEntries(
          Object.entries(value ?? {}).filter(([key, item]) => item !== null || !Object.hasOwn(shape, key)),
        )
      : value;
  const known = Object.keys(shape).join(", ");
  const error = (issue: { code?: string }): string =>
    issue.code === "unrecognized_keys" ? `unknown setting; expected one of ${known}` : `expected a mapping of ${known}`;
  return z.preprocess(withoutNulls, z.strictObject(shape, { error })) as never;
}

export function oneOf<T extends string>(values: readonly T[]): z.ZodType<T> {
  return z.enum(values, expected(`one of ${values.join(", ")}`));
}

export const text = z.string(expected("text")).min(1, expected("text that is not empty"));
export const name = z.string(expected(NAME.description)).regex(NAME.pattern, expected(NAME.description));
export const amount = number("a number, 0 or more", (value) => value >= 0);
export const positive = number("a number above 0", (value) => value > 0);
export const seconds = number(
  `seconds, from 0 to ${MAX_TIMER_SECONDS}`,
  (value) => value >= 0 && value <= MAX_TIMER_SECONDS,
);
export const wholeFrom = (least: number): z.ZodType<number> =>
  number(`a whole number, ${least} or more`, (value) => Number.isInteger(value) && value >= least);

export const share = number("a share from 0 to 1, such as 0.02", (value) => value >= 0 && value <= 1);
