// What the cards are about: a procedure, a battle, or a procedure fought by two sides.
// The setting `procedure` holds its name, with AS_BATTLE after it for the last of those.

import { byId, offer, redraw } from "./dom.js";
import { spaced } from "./figures.js";
import { failure } from "./parts.js";

const AS_BATTLE = " battle";
/** The settings that belong to one procedure. Those of the others are kept under `of NAME:`. */
const ITS_OWN = /^((inputs|rolled|chosen|range|side) |(order|figure|rows|columns)$)/;
const SIDES = ["side a", "side b"];

const nameIn = ({ procedure = "" }) => procedure.split(" ")[0];

/** The `procedure`, `sides` and `order` of a request. `loaded` is the first procedure's schema. */
export function subjectOf(settings, loaded) {
  if (!loaded.procedures.includes(nameIn(settings))) return { procedure: loaded.procedure };
  const procedure = nameIn(settings);
  const isWritten = loaded.battles.includes(procedure);
  if (procedure === settings.procedure && !isWritten) return { procedure };
  const sides = isWritten ? null : SIDES.map((key) => settings[key]?.trim() || "1");
  return { procedure, sides, order: settings.order || null };
}

/** The settings, less those that were made for a procedure that is no longer there. */
export function inForce(settings, { procedures }) {
  if (!settings.procedure || procedures.includes(nameIn(settings))) return settings;
  return Object.fromEntries(Object.entries(settings).filter(([key]) => !ITS_OWN.test(key)));
}

/** Puts away the inputs of one procedure, and takes out those of another. */
export function switched(settings, from, to) {
  const moved = (key) =>
    ITS_OWN.test(key) ? `of ${settings.procedure ?? from}:${key}` : key.replace(`of ${to}:`, "");
  if (to === (settings.procedure ?? from)) return settings;
  const pairs = Object.entries(settings).map(([key, text]) => [moved(key), text]);
  return { ...Object.fromEntries(pairs), procedure: to };
}

export const withoutOtherProcedures = (settings) =>
  Object.fromEntries(Object.entries(settings).filter(([key]) => !key.startsWith("of ")));

/** `reply` has the subject's schema, or why there is none. */
export function showSubject(subject, loaded, reply, settings, view) {
  const { procedure, sides } = subject;
  const isBattle = "order" in subject;
  const canFight = sides || (!isBattle && reply?.result?.endings.length > 0);
  const choices = loaded.procedures.flatMap((name) => [
    [name, (loaded.battles.includes(name) ? "battle: " : "") + spaced(name)],
    ...(name === procedure && canFight ? [[name + AS_BATTLE, "battle: two sides"]] : []),
  ]);
  offer(byId("procedure"), choices, procedure + (sides ? AS_BATTLE : ""));
  const battle = loaded.battles[0] ?? (canFight && procedure + AS_BATTLE);
  Object.assign(byId("open-battle"), { hidden: isBattle || !battle, value: battle });

  byId("sides").hidden = !sides;
  Object.assign(byId("order"), { hidden: !isBattle, value: settings.order ?? "" });
  for (const key of SIDES) {
    const input = byId("sides").querySelector(`[name="${key}"]`);
    input.onchange = () => view.set({ [key]: input.value });
    if (input !== document.activeElement) input.value = settings[key] ?? "";
  }
  if (!reply) return;
  byId("cards").classList.toggle("no-subject", Boolean(reply.error));
  redraw(byId("no-subject"), [reply.error], () => reply.error && failure(reply.error, view));
}
