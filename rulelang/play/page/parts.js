// Pieces that several cards use.

import { byId, element, prose, redraw, write } from "./dom.js";

/** Stands for a baseline's reply until it is in. */
export const PENDING = {};

/**
 * Draws a card from its reply. Until that is in, it keeps what it has and is marked as busy.
 * `others` are whatever else `draw` reads.
 */
export function showCard(card, reply, others, view, draw) {
  card.ariaBusy = String(!reply);
  card.querySelector(".copy").disabled = !reply?.result;
  if (!reply) return;
  redraw(card.querySelector(".body"), [reply, ...others], () =>
    reply.error ? failure(reply.error, view) : [estimate(reply, others), draw(reply.result)],
  );
}

/** Says so if the figures were rolled, or else if the baseline's were. */
function estimate({ result }, others) {
  const before = others.map((other) => other?.result?.simulation).find(Boolean);
  const label = result.simulation || (before && `Baseline: ${before}`);
  return label && element(".problem.warning.simulation", element("p", label));
}

export function failure({ kind, diagnostics }, view) {
  // The last line of a limit's advice speaks of the command line. Any before it gives the cause.
  const advice = ({ hint = "" }) =>
    hint.split("\n").slice(0, -1).join(" ") ||
    "That is too much to work out here. Try smaller numbers.";
  const usual = ({ code, hint }) => (code === "input-missing" ? "Fill it in above." : hint);
  const hintFor = kind === "limit" ? advice : usual;
  return diagnostics.map((each) => problem({ ...each, hint: hintFor(each) }, view));
}

/** A button that goes to the place, if it is in the rules being edited. */
export function place({ file, line, column }, view) {
  if (!line || file === "input" || file.startsWith("--")) return null;
  if (file !== view.fileName) return element("span.place", `${file}, line ${line}`);
  return element("button.place", { onclick: () => view.editor.goTo(line, column) }, `Line ${line}`);
}

export function problem(diagnostic, view) {
  const { severity, message, hint, notes, fixes = [] } = diagnostic;
  const isHere = ({ edits }) => edits.every(({ file }) => file === view.fileName);
  const buttons = fixes.filter(isHere).map((fix) => fixButton(fix, view));
  return element(
    `.problem.${severity}`,
    element("p", place(diagnostic, view), prose(message)),
    hint && element("p.hint", prose(hint)),
    notes.length > 0 && element("pre", { tabIndex: 0 }, notes.join("\n")),
    buttons.length > 0 && element(".fixes", buttons),
  );
}

/** Its places are in the text as it is now, so it does nothing once that has changed. */
function fixButton({ title, edits }, { editor, text }) {
  const onclick = () => editor.text === text && editor.apply(edits);
  return element("button.fix", { type: "button", onclick }, prose(title));
}

/** The properties that give a figure's fraction to whoever points at it. */
export const exactly = ({ exact }) => ({ title: exact ? `Exactly ${exact}` : "" });

/** The baseline's figure, if there is one and it reads differently. */
export const earlier = (now, before, view) =>
  before && before.text !== now.text && element("span.before", view.was(before.text));

export const headline = (label, [now, before], view) =>
  element(
    ".headline",
    element("span", label),
    element("strong", exactly(now), now.text),
    earlier(now, before, view),
  );

/** On a phone the cards are out of sight while one types, so the first figure is repeated. */
export function glance(label, figure) {
  const [words, number] = byId("glance").children;
  write(words, figure ? `${label}: ` : "");
  write(number, figure?.text ?? "");
}

/** Says why the baseline has nothing to show here. */
export const baselineGap = (why) =>
  why === PENDING
    ? element("p.before.pending", "The baseline is still being worked out…")
    : why && element("p.before", "No baseline: ", prose(why));

export const whyNot = (reply) => (reply === PENDING ? reply : reply?.error?.diagnostics[0].message);
