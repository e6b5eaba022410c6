import * as z from "zod";
import { amount, expected, name, section, share, text } from "./fields.js";

const shadow = section({
  upstream: name,
  model: text,
  share,
  questions: z.array(text, expected("a list of question names")).min(1, expected("at least one name")).optional(),
  max_usd_per_day: amount.optional(),
});

export type Shadow = z.output<typeof shadow>;
export const shadows = z.array(shadow, expected("a list of shadows"));
