// Rules that were started in this browser: the dialog that names them, and how they are stored.
// A record has the `name`, the first `text`, the `bases`, and what it is a house rule `over`.

import { byId, fill } from "./dom.js";
import { stemOf } from "./figures.js";
import { failure } from "./parts.js";

export const OWN_START = "#own=";
const LONGEST_CHAIN = 20;

export const ownKeys = (storage) => storage.keys().filter((key) => key.startsWith("own "));

/** A house rule follows the latest text of its base, for as long as that is kept too. */
export function ownRules(storage, key, depth = 0) {
  const record = storage.get(key);
  if (!record) return null;
  const { key: baseKey, path } = record.over ?? {};
  const base = baseKey && depth < LONGEST_CHAIN && ownRules(storage, baseKey, depth + 1);
  if (base) {
    const text = storage.get(`draft ${baseKey}`)?.text ?? base.text;
    record.bases = { ...base.bases, [path]: text };
    storage.set(key, record);
  }
  return { ...record, key, href: OWN_START + key.slice(4), version: "first", isOwn: true };
}

/** Gives them as `ownRules` does, or null if the browser won't keep them. */
export function keepOwn(storage, record) {
  const key = `own ${Date.now().toString(36)}${Math.random().toString(36).slice(2, 6)}`;
  storage.set(key, record);
  return ownRules(storage, key);
}

const fileNameFor = (title) => `${title.replace(/[\\/:*?"<>|\p{Cc}]/gu, "-")}.rules`;

/**
 * Asks for a name, and with `base` for how to start. `make` is given the `title`, the file's `name`
 * and the `start`, and gives the interpreter's error if there is one.
 */
export function askName({ heading, verb, title, base, taken, view }, make) {
  const dialog = byId("naming");
  const form = dialog.querySelector("form");
  form.reset();
  byId("naming-title").textContent = heading;
  byId("name-it").textContent = verb;
  byId("starts").hidden = !base;
  for (const each of form.querySelectorAll("code")) each.textContent = base ?? "";
  const say = (what) => fill(dialog.querySelector(".status"), what);
  form.onsubmit = async (event) => {
    event.preventDefault();
    const wanted = stemOf(form.called.value.trim());
    const name = fileNameFor(wanted);
    if (!/[^.\s]/.test(wanted)) return say("Give the rules a name.");
    if (taken.includes(name)) return say("You already have rules of that name.");
    byId("name-it").disabled = true;
    const error = await make({ title: wanted, name, start: form.start.value });
    byId("name-it").disabled = false;
    if (error) say(failure(error, view));
    else dialog.close();
  };
  say();
  form.called.value = title;
  dialog.showModal();
  form.called.select();
}
