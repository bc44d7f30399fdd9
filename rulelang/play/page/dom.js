// Builds elements. Strings only ever become text nodes, so an author's text stays text.

export const byId = (id) => document.getElementById(id);

/** `element("td.figure", {title}, "text", child)`. Children that are false or null are left out. */
export function element(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag || "div");
  made.classList.add(...classes.filter(Boolean));
  if (parts[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(parts.shift())) {
      if (name.startsWith("--")) made.style.setProperty(name, value);
      else made[name] = value;
    }
  }
  return fill(made, ...parts);
}

export function fill(parent, ...children) {
  const all = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (child || child === 0) all.append(child);
  parent.replaceChildren(all);
  return parent;
}

/** Even the same text, if it were set again, would have the page laid out anew. */
export function write(parent, text) {
  if (parent.textContent !== text) parent.textContent = text;
}

/** Leaves a list alone if it is unchanged, since it may be open. `choices` are [value, label]. */
export function offer(select, choices, chosen) {
  const now = [...select.options].map((option) => [option.value, option.textContent]);
  if (JSON.stringify(now) !== JSON.stringify(choices)) {
    fill(
      select,
      choices.map(([value, label]) => element("option", { value }, label)),
    );
  }
  if (select.value !== chosen) select.value = chosen;
}

const drawnFrom = new WeakMap();

/** Draws again only when something that it is drawn from has changed, so that focus is kept. */
export function redraw(parent, sources, draw) {
  const before = drawnFrom.get(parent);
  if (before?.length === sources.length && before.every((old, n) => old === sources[n])) return;
  drawnFrom.set(parent, sources);
  fill(parent, draw());
}

/** A message, with what it has in backticks set as code. */
export const prose = (text) =>
  text.split("`").map((part, n) => (n % 2 ? element("code", part) : part));

/** The letter of a Ctrl key, whatever the case. A keyboard without Latin letters goes by place. */
export const shortcutLetter = ({ key = "", code = "" }) =>
  (/^[ -~]+$/.test(key) ? key : code.replace("Key", "")).toLowerCase();

/**
 * Shows a bar at the top, in place of any on the same topic. `actions` maps labels to handlers,
 * and `details` are listed beneath.
 */
export function notify(topic, message, actions = {}, details = []) {
  dismiss(topic);
  const buttons = Object.entries({ ...actions, Dismiss: () => {} }).map(([label, act]) =>
    element("button", { onclick: () => (dismiss(topic), act()) }, label),
  );
  const items = details.map((detail) => element("li", prose(detail)));
  const parts = [element("p", prose(message)), buttons, items.length > 0 && element("ul", items)];
  return byId("notices").appendChild(element(".notice", { id: `notice-${topic}` }, parts));
}

export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Copies a field's text, and has the button say how that went. */
export async function copyText(field, button) {
  field.select();
  try {
    await navigator.clipboard.writeText(field.value);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Press Ctrl+C to copy";
  }
}

export const dismiss = (topic) => byId(`notice-${topic}`)?.remove();
