// The odds of one output, as bars.

import { byId, element } from "./dom.js";
import {
  NEARLY_CERTAIN,
  approximate,
  chanceOf,
  decimal,
  percent,
  shown,
  spaced,
} from "./figures.js";
import { baselineGap, headline, showCard } from "./parts.js";

const MOST_BARS = 120;
/** The most that all the values which count as rare can come to. */
const RARE_SHARE = 0.01;
const NUMERIC = ["whole", "number"];

export const isNumeric = (slot) => NUMERIC.includes(slot["x-type"]);

export function showOdds(reply, baseline, { output, slot, cumulative }, view) {
  showCard(byId("odds"), reply, [baseline, cumulative], view, (result) => {
    const [now, before] = [result, baseline?.result].map(
      (each) => each?.results[0].outputs[output],
    );
    const isComparable = before && (before.mean === null) === (now.mean === null);
    const both = isComparable ? [now, before] : [now];
    const rows = rowsOf(both, slot);
    const mode = isNumeric(slot) ? cumulative : "exactly";
    return [
      element(".headlines", headlines(both, slot)),
      bars(accumulated(grouped(rows, slot), mode), mode),
      baselineGap(baseline),
    ];
  });
  // On a phone the card is out of sight while one types, so its first figure is repeated.
  const [label, figure] = byId("odds").querySelector(".headline")?.children ?? [];
  const words = label && `${label.textContent} ${spaced(output)}: ${figure.textContent}`;
  if (reply) byId("glance").textContent = isNumeric(slot) ? (words ?? "") : "";
}

function headlines(both, slot) {
  const of = (label, figure, exact) => {
    const [now, before] = both.map(figure);
    return headline(label, now, before, exact);
  };
  if (slot.type === "boolean") {
    return of("Chance of yes", ({ mean }) => percent(chanceOf(mean)), both[0].mean);
  }
  if (!isNumeric(slot)) return [];
  const zero = ({ distribution }) => distribution.find(([value]) => String(value) === "0");
  return [
    of("Mean", ({ mean }) => decimal(approximate(mean)), both[0].mean),
    of("Spread", (found) => `±${decimal(spread(found))}`),
    both.some(zero) && of("Chance of 0", (found) => percent(chanceOf(zero(found)?.[1] ?? "0"))),
  ];
}

function spread({ mean, distribution }) {
  const middle = approximate(mean);
  const part = ([value, chance]) => (approximate(value) - middle) ** 2 * chanceOf(chance);
  return Math.sqrt(distribution.reduce((sum, row) => sum + part(row), 0));
}

/** Each value that either side can give, with its chance on each. */
function rowsOf(both, slot) {
  const rows = new Map();
  both.forEach(({ distribution }, side) => {
    for (const [value, exact] of distribution) {
      const label = shown(value, slot);
      if (!rows.has(label)) rows.set(label, { value, label, chances: both.map(() => 0) });
      rows.get(label).chances[side] = chanceOf(exact);
      if (!side) rows.get(label).exact = exact;
    }
  });
  const all = [...rows.values()];
  return isNumeric(slot) ? all.sort((a, b) => approximate(a.value) - approximate(b.value)) : all;
}

function merged(label, rows) {
  const total = (side) => rows.reduce((sum, row) => sum + row.chances[side], 0);
  return { label, chances: rows[0].chances.map((_, side) => Math.min(total(side), 1)) };
}

/** Too many numbers become ranges; of too many other values, the least likely become one row. */
function grouped(rows, slot) {
  if (rows.length <= MOST_BARS) return rows;
  if (!isNumeric(slot)) {
    rows.sort((a, b) => b.chances[0] - a.chances[0]);
    return [...rows.slice(0, MOST_BARS), merged("all others", rows.slice(MOST_BARS))];
  }
  // Each long, thin tail is one range, and a miss stays apart from the hits.
  const isRare = (row) => Math.max(...row.chances) < RARE_SHARE / rows.length;
  const size = Math.ceil(rows.filter((row) => !isRare(row)).length / MOST_BARS);
  const ranges = [];
  for (const row of rows) {
    const range = ranges.at(-1);
    const isAlike =
      range && isRare(range[0]) === isRare(row) && ![range[0].label, row.label].includes("0");
    if (isAlike && (isRare(row) || range.length < size)) range.push(row);
    else ranges.push([row]);
  }
  return ranges.map((some) => {
    const [first, last] = [some[0].label, some.at(-1).label];
    return { ...merged(first === last ? first : `${first} to ${last}`, some), first, last };
  });
}

function accumulated(rows, mode) {
  if (mode === "exactly") return rows;
  const ordered = mode === "at least" ? rows.toReversed() : rows;
  const sums = rows[0].chances.map(() => 0);
  const whole = sums.map((_, side) => ordered.findLastIndex((row) => row.chances[side] > 0));
  const summed = ordered.map((row, n) => ({
    label: (mode === "at least" ? row.first : row.last) ?? row.label,
    chances: row.chances.map((chance, side) =>
      n >= whole[side] ? 1 : Math.min((sums[side] += chance), NEARLY_CERTAIN),
    ),
  }));
  return mode === "at least" ? summed.reverse() : summed;
}

function bars(rows, mode) {
  const longest = Math.max(...rows.flatMap((row) => row.chances));
  const sign = { exactly: "", "at least": "≥ ", "at most": "≤ " }[mode];
  const bar = (chance, side) =>
    element(side ? ".length.before" : ".length", { "--share": chance / longest });
  const row = ({ label, chances: [now, before], chances, exact }) =>
    element(
      "tr",
      element("th", { scope: "row" }, sign + label),
      element("td.track", chances.map(bar)),
      element("td.chance", { title: exact?.length < 80 ? `Exactly ${exact}` : "" }, percent(now)),
      before !== undefined && element("td.before", { title: "Baseline" }, percent(before)),
    );
  const table = element("table.bars", element("tbody", rows.map(row)));
  return element(".scroller", { tabIndex: 0, role: "group", ariaLabel: "Chances" }, table);
}
