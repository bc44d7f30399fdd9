// The heat map: one figure for each pair of values of two inputs.

import { byId, element, offer, prose } from "./dom.js";
import { cellText, own, spaced } from "./figures.js";
import { isNumeric } from "./odds.js";
import { baselineGap, showCard, whyNot } from "./parts.js";

const COMMON_DICE = ["d4", "d6", "d8", "d10", "d12", "2d6"];
const NUMBERS_TRIED = 8;
const NO_COLUMNS = "-";
const AXES = ["rows", "columns"];

const canVary = ({ group, members, slot }) =>
  ["inputs", "options"].includes(group) &&
  (members || /^(dice$|(whole|number)( per |$))/.test(slot["x-type"]));

/** What an axis holds unless it is set, as `by` takes it. It has the form's `value` among them. */
function usualValues({ slot }, value) {
  if (slot["x-type"] === "dice") return [...new Set([...COMMON_DICE, value || "d6"])].join(", ");
  const bounds = slot.anyOf?.[1] ?? slot;
  const around = (middle) => {
    const least = bounds.minimum ?? Math.min(middle, slot["x-role"] === "track" ? 1 : 0);
    const first = Math.max(Math.ceil(least), Math.floor(middle) - NUMBERS_TRIED / 2);
    return [first, Math.min(Math.floor(bounds.maximum ?? Infinity), first + NUMBERS_TRIED - 1)];
  };
  // It stays put while the value is within it, so that a click on a cell doesn't move the map.
  let [first, last] = around(typeof slot.default === "number" ? slot.default : 0);
  const [top, bottom = 1] = (value ?? "").split("/");
  const size = top ? top / bottom : first;
  if (size < first || size > last) [first, last] = around(size);
  if (!Number.isSafeInteger(last)) return value;
  return `${first}..${last}${Number.isInteger(size) ? "" : `, ${value}`}`;
}

function figuresOf({ battle, endings, outputs }, output) {
  const slot = output ? outputs.properties[output] : {};
  return [
    ...(battle?.sides ?? []).map(({ name }) => [
      `ending=${name}`,
      `chance to win: ${spaced(name)}`,
    ]),
    isNumeric(slot) && ["mean", `mean ${spaced(output)}`],
    isNumeric(slot) && ["chance_of_zero", `chance that ${spaced(output)} is 0`],
    slot.type === "boolean" && ["mean", `chance of ${spaced(output)}`],
    endings.length > 0 && ["rounds", "mean rounds"],
  ].filter(Boolean);
}

const valueIn = (filled, { group, name }) => cellText(own(filled?.[group], name) ?? null);

/** The axes and figure to show, and the choices for each; or null if there is nothing to vary. */
export function planGrid(schema, fields, settings, output, filled) {
  const varied = fields.filter(canVary);
  const named = (name) => varied.find((field) => field.name === name);
  const inputs = varied.filter((field) => field.group === "inputs");
  const entries = inputs.filter((field) => own(schema.entries, field.slot["x-type"]));
  const dice = inputs.filter((field) => field.slot["x-type"] === "dice");
  // The first kind of entry goes across, and is set against the next, or else against dice.
  const rows =
    named(settings.rows) ??
    entries[schema.battle ? 0 : 1] ??
    [...dice, ...varied].find((field) => field !== entries[0]) ??
    entries[0];
  // Each cell of a battle's map is a whole battle, so it has one column until more are wanted.
  const usual = schema.battle || settings.columns === NO_COLUMNS ? [] : [...entries, ...varied];
  const columns = [named(settings.columns), ...usual].find((field) => field && field !== rows);
  const figures = figuresOf(schema, output);
  if (!rows || !figures.length) return null;
  // What is left of a track after one round says less than how long it lasts.
  const isTrack = output && schema.outputs.properties[output]["x-role"] === "track";
  const wanted = settings.figure ?? (isTrack && "rounds");
  const [figure] = figures.find(([name]) => name === wanted) ?? figures[0];
  const axes = [rows, columns].filter(Boolean).map((field) => {
    const range = settings[`range ${field.name}`]?.trim() ?? "";
    const values = field.members ? null : range || usualValues(field, valueIn(filled, field));
    return { ...field, range, values };
  });
  return { varied, axes, figures, figure, output };
}

export function gridQuestion({ axes, figure, output }, situation) {
  const isSteady = ([name]) => !axes.some((axis) => axis.name === name);
  return {
    ...situation,
    method: "grid_card",
    inputs: Object.fromEntries(Object.entries(situation.inputs).filter(isSteady)),
    by: Object.fromEntries(axes.map((axis) => [axis.name, axis.values])),
    figure,
    of: ["mean", "chance_of_zero"].includes(figure) ? [output] : [],
  };
}

export function showGrid(reply, baseline, plan, filled, view) {
  const { axes } = plan;
  const choices = plan.varied.map(({ name }) => [name, spaced(name)]);
  const others = choices.filter(([name]) => name !== axes[0].name);
  offer(byId("figure"), plan.figures, plan.figure);
  offer(byId("rows"), choices, axes[0].name);
  offer(byId("columns"), [...others, [NO_COLUMNS, "nothing else"]], axes[1]?.name ?? NO_COLUMNS);
  byId("columns").parentElement.hidden = !others.length;
  AXES.forEach((id, n) => showRange(byId(`${id}-range`), axes[n], view));
  const current = axes.map((axis) => valueIn(filled, axis));
  showCard(byId("grid"), reply, [baseline, ...current], view, (result) => [
    element(".scroller", table(result, baseline?.result, plan, current, view)),
    result.fixed.length > 0 && element("p.caption", `In every cell: ${result.fixed.join(", ")}.`),
    result.order && element("p.caption", result.order),
    gap(result, "too_large", "? is too large to work out here. "),
    gap(result, "failed", "! fails. "),
    gap(result, "unrolled", "A blank cell can't roll that. "),
    baselineGap(whyNot(baseline)),
  ]);
}

function showRange(input, axis, view) {
  input.hidden = !axis?.values;
  if (input.hidden) return;
  input.ariaLabel = `Values of ${spaced(axis.name)}`;
  input.onchange = () => view.set({ [`range ${axis.name}`]: input.value });
  if (input !== document.activeElement) input.value = axis.values;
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
    const heat =
      size === null ? Number(cell.is_endless) : (scale(size) - least) / (most - least || 1);
    const labels = cell.at.map((n, axis) => result.axes[axis].labels[n]).join(", ");
    const said = cell.detail || (cell.is_endless ? "may never end" : text);
    const classes = [
      heat > 0.6 && "hot",
      hasMoved && "moved",
      cell.unrolled && "blank",
      `${values}` === `${current}` && "current",
    ];
    return element(
      `td.${classes.filter(Boolean).join(".")}`,
      {
        "--heat": heat,
        title: `${labels}: ${said}`,
        tabIndex: -1,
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
  const cells = result.cells.map(drawn);
  return element(
    `table.heat.${isCrowded ? "crowded" : ""}`,
    {
      "--across": across,
      role: "grid",
      ariaLabel: "The comparison",
      onkeydown: steered(cells, across),
    },
    element("thead", element("tr", element("td"), columns.labels.map(heading("col")))),
    element(
      "tbody",
      rows.labels.map((label, n) =>
        element("tr", heading("row")(label), cells.slice(n * across, (n + 1) * across)),
      ),
    ),
  );
}

/** The map is one stop for Tab. Arrows move within it, and a map that is drawn anew keeps focus. */
function steered(cells, across) {
  const old = [...byId("grid").querySelectorAll("tbody td")];
  const focused = cells[old.indexOf(document.activeElement)];
  (focused ?? cells.find((cell) => cell.matches(".current")) ?? cells[0]).tabIndex = 0;
  if (focused) queueMicrotask(() => focused.focus({ preventScroll: true }));
  return (event) => {
    const { key, target } = event;
    const column = cells.indexOf(target) % across;
    const move = {
      ArrowLeft: column > 0 ? -1 : 0,
      ArrowRight: column < across - 1 ? 1 : 0,
      ArrowUp: -across,
      ArrowDown: across,
      Home: -column,
      End: across - 1 - column,
    }[key];
    if (move === undefined && key !== "Enter" && key !== " ") return;
    event.preventDefault();
    if (move === undefined) return target.click();
    const next = cells[cells.indexOf(target) + move] ?? target;
    [target.tabIndex, next.tabIndex] = [-1, 0];
    next.focus();
  };
}
