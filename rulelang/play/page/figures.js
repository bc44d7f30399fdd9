// Names and values, as people read them.

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const spaced = (name) => name.replaceAll("_", " ");

export const stemOf = (fileName) => fileName.replace(/\.rules$/, "");

export const timeInWords = () =>
  new Date().toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

/** The names that a slot's schema allows, as [name, the author's spelling]; or undefined. */
export function membersOf(slot) {
  const named = slot.enum ? slot : slot.anyOf?.[0];
  return named?.enum?.map((name, n) => [name, named["x-labels"][n]]);
}

/** A value from a reply, as a table cell would have it. */
export function cellText(value) {
  if (value === null) return "";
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
