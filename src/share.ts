import { UserError } from "./errors.js";

/** `0.02` or `2%`, from 0 to 1. A caller that takes less than that range says which shares. */
export function parseShare(text: string, isAllowed: (share: number) => boolean = () => true): number {
  const [, digits, percent] = /^\s*([\d.]+(?:e-?\d+)?)\s*(%?)\s*$/i.exec(text) ?? [];
  // Rounded, so that 0.7% is 0.007.
  const share = Number((Number(digits) / (percent ? 100 : 1)).toPrecision(12));
  if (share <= 1 && isAllowed(share)) return share;
  throw new UserError("Write a share between 0 and 1, as 0.02 or 2%.");
}
