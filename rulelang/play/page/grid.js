// The heat map: one figure for each pair of values of two inputs.

import { byId, element, offer, prose } from "./dom.js";
import { cellText, own, spaced } from "./figures.js";
import { isNumeric } from "./odds.js";
import { baselineGap, showCard, whyNot } from "./parts.js";

const COMMON_DICE = "d4,d6,d8,d10,d12,2d6";
const NUMBERS_TRIED = 8;

/** What a field's axis holds, as `by` takes it: null for every value, undefined if it has none. */
function valuesOf({ group, members, slot }) {
  if (members) return null;
  if (group === "rolled") return undefined;
  if (slot["x-type"] === "dice") return COMMON_DICE;
  if (!/^whole( per |$)/.test(slot["x-type"])) return undefined;
  const usual = typeof slot.default === "number" ? slot.default : 0;
  const bounds = slot.anyOf?.[1] ?? slot;
  const least = Math.ceil(bounds.minimum ?? Math.min(usual, slot["x-role"] === "track" ? 1 : 0));
  const first = Math.max(least, usual - NUMBERS_TRIED / 2);
  return `${first}..${Math.min(Math.floor(bounds.maximum ?? Infinity), first + NUMBERS_TRIED - 1)}`;
}

/** The axes and figure to show, and the choices for each; or null if there is nothing to vary. */
export function planGrid(schema, fields, settings, output) {
  const varied = fields.filter((field) => valuesOf(field) !== undefined);
  const named = (name) => varied.find((field) => field.name === name);
  const inputs = varied.filter((field) => field.group === "inputs");
  const entries = inputs.filter((field) => own(schema.entries, field.slot["x-type"]));
  const dice = inputs.filter((field) => field.slot["x-type"] === "dice");
  // The first kind of entry goes across, and is set against the next, or else against dice.
  const rows =
    named(settings.rows) ??
    entries[1] ??
    [...dice, ...varied].find((field) => field !== entries[0]) ??
    entries[0];
  const columns = [named(settings.columns), ...entries, ...varied].find(
    (field) => field && field !== rows,
  );
  const slot = schema.outputs.properties[output];
  const figures = [
    isNumeric(slot) && ["mean", `mean ${spaced(output)}`],
    isNumeric(slot) && ["chance_of_zero", `chance that ${spaced(output)} is 0`],
    slot.type === "boolean" && ["mean", `chance of ${spaced(output)}`],
    schema.endings.length > 0 && ["rounds", "mean rounds"],
  ].filter(Boolean);
  if (!rows || !figures.length) return null;
  // What is left of a track after one round says less than how long it lasts.
  const wanted = settings.figure ?? (slot["x-role"] === "track" && "rounds");
  const [figure] = figures.find(([name]) => name === wanted) ?? figures[0];
  return { varied, axes: [rows, columns].filter(Boolean), figures, figure, output };
}

export function gridQuestion({ axes, figure, output }, situation) {
  const isSteady = ([name]) => !axes.some((axis) => axis.name === name);
  return {
    ...situation,
    method: "grid_card",
    inputs: Object.fromEntries(Object.entries(situation.inputs).filter(isSteady)),
    by: Object.fromEntries(axes.map((axis) => [axis.name, valuesOf(axis)])),
    figure,
    of: figure === "rounds" ? [] : [output],
  };
}

export function showGrid(reply, baseline, plan, filled, view) {
  const choices = plan.varied.map(({ name }) => [name, spaced(name)]);
  offer(byId("figure"), plan.figures, plan.figure);
  offer(byId("rows"), choices, plan.axes[0].name);
  offer(
    byId("columns"),
    choices.filter(([name]) => name !== plan.axes[0].name),
    plan.axes[1]?.name,
  );
  byId("columns").parentElement.hidden = plan.axes.length < 2;
  const current = plan.axes.map(({ group, name }) => filled && cellText(filled[group][name]));
  showCard(byId("grid"), reply, [baseline, ...current], view, (result) => [
    element(
      ".scroller",
      { tabIndex: 0, role: "group", ariaLabel: "The comparison" },
      table(result, baseline?.result, plan, current, view),
    ),
    gap(result, "too_large", "? is too large to work out here. "),
    gap(result, "failed", "! fails. "),
    baselineGap(whyNot(baseline)),
  ]);
}

/** Explains a mark, by the first cell that has it. */
function gap({ cells }, kind, lead) {
  const why = cells.find((cell) => cell[kind])?.[kind];
  return why && element("p.caption", lead, prose(why));
}

const valuesAt = (result, cell) => cell.at.map((n, axis) => cellText(result.axes[axis].values[n]));

function table(result, baseline, plan, current, view) {
  const earlier = new Map(baseline?.cells.map((cell) => [`${valuesAt(baseline, cell)}`, cell]));
  const sizes = result.cells.map((cell) => cell.figure.size).filter((size) => size !== null);
  // Fights run from a few rounds to thousands, so their colours go by ratio.
  const scale = plan.figure === "rounds" ? Math.log1p : (size) => size;
  const [least, most] = [Math.min(...sizes), Math.max(...sizes)].map(scale);

  const drawn = (cell) => {
    const { size, text } = cell.figure;
    const values = valuesAt(result, cell);
    const before = earlier.get(`${values}`)?.figure.text;
    const hasMoved = before && before !== text;
    const heat = size === null ? 0 : (scale(size) - least) / (most - least || 1);
    const labels = cell.at.map((n, axis) => result.axes[axis].labels[n]).join(", ");
    const said = cell.detail || (text === "∞" ? "may never end" : text);
    const classes = [
      heat > 0.6 && "hot",
      hasMoved && "moved",
      `${values}` === `${current}` && "current",
    ];
    return element(
      `td.${classes.filter(Boolean).join(".")}`,
      {
        "--heat": heat,
        title: `${labels}: ${said}`,
        onclick: () =>
          view.set(Object.fromEntries(plan.axes.map(({ key }, n) => [key, values[n]]))),
      },
      text,
      hasMoved && element("small", { title: "Baseline" }, before),
    );
  };

  const [rows, columns = { labels: [""] }] = result.axes;
  const across = columns.labels.length;
  const isCrowded = across > 8 && columns.labels.some((label) => label.length > 4);
  const heading = (scope) => (label) => element("th", { scope }, element("span", spaced(label)));
  return element(
    `table.heat.${isCrowded ? "crowded" : ""}`,
    element("thead", element("tr", element("td"), columns.labels.map(heading("col")))),
    element(
      "tbody",
      rows.labels.map((label, n) =>
        element(
          "tr",
          heading("row")(label),
          result.cells.slice(n * across, (n + 1) * across).map(drawn),
        ),
      ),
    ),
  );
}
