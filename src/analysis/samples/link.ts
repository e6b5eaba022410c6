/** The address of an item, from its project's `link`. */
export function linkTo(template: string | undefined, externalRef: string | null): string | null {
  if (template === undefined || externalRef === null) return null;
  return template.split("{external_ref}").join(encodeURIComponent(externalRef));
}
