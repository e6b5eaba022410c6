import type { HonoRequest } from "hono";
import type * as z from "zod";
import { messageOf } from "../errors.js";
import { invalidRequest } from "./errors.js";

const MAX_ISSUES = 5;

export function jsonOf(request: HonoRequest): Promise<unknown> {
  return request.json().catch((error) => {
    throw invalidRequest(`the body is not JSON: ${messageOf(error)}`);
  });
}

/** Throws a 400 that names the fields at fault. */
export function checked<Shape extends z.ZodType>(shape: Shape, body: unknown): z.output<Shape> {
  const { data, error } = shape.safeParse(body);
  if (!error) return data;
  const issues = error.issues.slice(0, MAX_ISSUES).map(({ path, message }) => [...path, message].join(" "));
  throw invalidRequest(issues.join("; "));
}
