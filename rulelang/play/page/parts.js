// Pieces that several cards use.

import { element, prose, redraw } from "./dom.js";

/**
 * Draws a card from its reply. Until that is in, it keeps what it has and is marked as busy.
 * `others` are whatever else `draw` reads.
 */
export function showCard(card, reply, others, view, draw) {
  card.ariaBusy = String(!reply);
  if (!reply) return;
  redraw(card.querySelector(".body"), [reply, ...others], () =>
    reply.error ? failure(reply.error, view) : draw(reply.result),
  );
}

function failure({ kind, diagnostics }, view) {
  // The usual advice for a limit speaks of the command line.
  const hint = "That is too much to work out exactly here. Try smaller numbers.";
  return diagnostics.map((each) => problem(kind === "limit" ? { ...each, hint } : each, view));
}

/** A button that goes to the place, if it is in the rules being edited. */
export function place({ file, line, column }, view) {
  if (!line || file === "input") return null;
  if (file !== view.fileName) return element("span.place", `${file}, line ${line}`);
  return element("button.place", { onclick: () => view.goTo(line, column) }, `Line ${line}`);
}

export function problem(diagnostic, view) {
  const { severity, message, hint, notes } = diagnostic;
  return element(
    `.problem.${severity}`,
    element("p", place(diagnostic, view), prose(message)),
    hint && element("p.hint", prose(hint)),
    notes.length > 0 && element("pre", { tabIndex: 0 }, notes.join("\n")),
  );
}

/** A headline figure, over the baseline's if that differs. */
export function headline(label, now, before, exact = "") {
  const title = exact.includes("/") && exact.length < 80 ? `Exactly ${exact}` : "";
  return element(
    ".headline",
    element("span", label),
    element("strong", { title }, now),
    before !== undefined && before !== now && element("span.before", `was ${before}`),
  );
}

/** Says why the baseline has nothing to show here. */
export const baselineGap = (reply) =>
  reply?.error && element("p.before", "No baseline: ", prose(reply.error.diagnostics[0].message));
