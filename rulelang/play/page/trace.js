// One roll, told step by step.

import { byId, element } from "./dom.js";
import { shown, spaced } from "./figures.js";
import { place, showCard } from "./parts.js";

export function showTrace(reply, schema, view) {
  showCard(byId("trace"), reply, [], view, ({ outputs, trace }) => [
    element(
      "dl.outcome",
      { role: "status" },
      Object.entries(outputs).map(([name, value]) =>
        element(
          "",
          element("dt", spaced(name)),
          element("dd", shown(value, schema.outputs.properties[name])),
        ),
      ),
    ),
    element(
      "ol.events.scroller",
      { tabIndex: 0, ariaLabel: "What happened" },
      trace.filter(isWorthShowing).map((event) => told(event, view)),
    ),
  ]);
}

/** A step in which nothing happened is left out. */
function isWorthShowing(event, n, trace) {
  const next = trace[n + 1];
  return event.kind !== "step" || (next && next.kind !== "step" && next.depth >= event.depth);
}

function told(event, view) {
  const isStep = event.kind === "step";
  return element(
    `li.event-${event.kind}`,
    { "--depth": event.depth },
    element("span.what", isStep ? spaced(event.text) : event.text.replace(" -> ", " → ")),
    element(
      "span.why",
      event.description && element("span", event.description),
      event.why && element("code", event.why),
    ),
    event.file === view.fileName && (isStep || event.kind === "modifier") && place(event, view),
  );
}
