// Exact figures, as people read them.

/** Reads `"53/3"`. Its parts may be far too long for a float, even when their ratio isn't. */
export function approximate(exact) {
  if (typeof exact !== "string") return Number(exact);
  const [top, bottom = "1"] = exact.split("/");
  const spare = (digits) => Math.max(0, digits.length - 30);
  const head = (digits) => Number(digits.slice(0, 30));
  const ratio = (head(top) / head(bottom)) * 10 ** (spare(top) - spare(bottom));
  return top === "0" ? 0 : ratio || Number.MIN_VALUE * Math.sign(head(top));
}

export function decimal(number, places = 2) {
  const style = { minimumFractionDigits: places, maximumFractionDigits: places };
  if (Math.abs(number) >= 1e7) return number.toExponential(2);
  return number.toLocaleString("en", style).replace("-", "−");
}

/** Only what is impossible shows as 0%, and only what is certain as 100%. */
export function percent(chance, places = 1) {
  const least = 10 ** -places;
  if (chance === 0 || chance === 1) return `${chance * 100}%`;
  if (chance * 100 < least / 2) return `<${decimal(least, places)}%`;
  if (chance * 100 >= 100 - least / 2) return `>${decimal(100 - least, places)}%`;
  return `${decimal(chance * 100, places)}%`;
}

export const NEARLY_CERTAIN = 1 - Number.EPSILON;

export const chanceOf = (exact) =>
  exact === "1" ? 1 : Math.min(approximate(exact), NEARLY_CERTAIN);

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const spaced = (name) => name.replaceAll("_", " ");

/** The names that a slot's schema allows, as [name, the author's spelling]; or undefined. */
export function membersOf(slot) {
  const named = slot.enum ? slot : slot.anyOf?.[0];
  return named?.enum?.map((name, n) => [name, named["x-labels"][n]]);
}

/** A value from a reply, as a table cell would have it. */
export function cellText(value) {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value)) return `[${value.map(cellText).join(", ")}]`;
  if (typeof value !== "object") return String(value);
  const pairs = Object.entries(value).map(([name, inner]) => [name, cellText(inner)]);
  if (pairs.length && pairs.every(([, text]) => text === pairs[0][1])) return pairs[0][1];
  return `[${pairs.map((pair) => pair.join(" = ")).join(", ")}]`;
}

export function shown(value, slot) {
  const member = membersOf(slot)?.find(([name]) => name === value);
  return member ? spaced(member[1]) : cellText(value);
}

/** A mapping's own value: `constructor` is a name like any other in a rule file. */
export const own = (mapping, name) =>
  mapping && Object.hasOwn(mapping, name) ? mapping[name] : undefined;
