// The odds of one output, as bars.

import { byId, element } from "./dom.js";
import { spaced } from "./figures.js";
import { PENDING, baselineGap, exactly, glance, headline, showCard } from "./parts.js";

export const isNumeric = (slot) => ["whole", "number"].includes(slot["x-type"]);

export function showOdds(reply, { output, slot, cumulative, isAwaited }, view) {
  showCard(byId("odds"), reply, [cumulative, isAwaited, view.was], view, (card) => [
    element(
      ".headlines",
      card.headlines.map(({ label, figures }) => headline(label, figures, view)),
    ),
    card.caption && element("p.caption", card.caption),
    bars(card.bars[cumulative] ?? card.bars.exactly),
    baselineGap(isAwaited ? PENDING : card.no_baseline),
  ]);
  const first = isNumeric(slot) ? reply?.result?.headlines[0] : null;
  if (reply) glance(`${first?.label} ${spaced(output)}`, first?.figures[0]);
}

/** Each row has a `label`, and `chances`: its own and any baseline's. */
export function bars(rows, whole) {
  const sizes = rows.flatMap((row) => row.chances.map((chance) => chance.size));
  const longest = whole ?? Math.max(...sizes);
  const bar = ({ size }, side) =>
    element(side ? ".length.before" : ".length", { "--share": size / longest });
  const row = ({ label, chances: [now, before], chances }) =>
    element(
      "tr",
      element("th", { scope: "row" }, element("span", label)),
      element("td.track", chances.map(bar)),
      element("td.chance", exactly(now), now.text),
      before && element("td.before", { title: "Baseline" }, before.text),
    );
  const table = element("table.bars", element("tbody", rows.map(row)));
  return element(".scroller", { tabIndex: 0, role: "group", ariaLabel: "Chances" }, table);
}
