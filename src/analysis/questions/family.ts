const NUMBER = /[0-9]+/g;

/**
 * Gives the function that finds what was entered for a question's name: under that name, or else under the narrowest
 * family that holds it. In a family such as `item_*`, each `*` stands for one whole number.
 */
export function questionFinder<T>(entries: Iterable<[string, T]>): (name: string) => T | undefined {
  const byName = new Map(entries);
  const families = [...byName]
    .filter(([family]) => family.includes("*"))
    .sort(([one], [other]) => one.split("*").length - other.split("*").length);
  if (families.length === 0) return (name) => byName.get(name);
  return (name) => byName.get(name) ?? families.find(([family]) => isInFamily(name, family))?.[1];
}

/** A name is in its own family too. */
export function isInFamily(name: string, family: string): boolean {
  let place = 0;
  let read = 0;
  for (const { 0: number, index } of name.matchAll(NUMBER)) {
    if (!family.startsWith(name.slice(read, index), place)) return false;
    place += index - read;
    read = index + number.length;
    if (family[place] === "*") place++;
    else if (family.startsWith(number, place)) place += number.length;
    else return false;
  }
  return family.slice(place) === name.slice(read);
}
