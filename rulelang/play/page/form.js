// The form, made from a procedure's schema. Settings are a flat mapping of texts, such as
// {"inputs armor": "leather"}, and whatever isn't set takes the rules' own default.

import { byId, element, fill, offer, write } from "./dom.js";
import { cellText, counted, membersOf, own, spaced } from "./figures.js";

const MOST_IN_FRONT = 5;
const TITLES = { inputs: "", options: "Options", rolled: "Fixed rolls", chosen: "Fixed decisions" };
export const GROUPS = Object.keys(TITLES);
const UNSET = { rolled: "rolled", chosen: "as usual" };

/** Every field: its `group`, its `name`, the `slot` that describes it, and its `key` in settings. */
export function fieldsOf(schema) {
  const fixable = (names, description) => names.map((title) => [title, { title, description }]);
  const fixed = {
    rolled: fixable(schema.rolls, "Fix this roll"),
    chosen: fixable([...new Set(schema.decisions.map(({ name }) => name))], "Fix this decision"),
  };
  return GROUPS.flatMap((group) =>
    (fixed[group] ?? Object.entries(schema[group].properties)).map(([name, slot]) => ({
      group,
      name,
      slot,
      key: `${group} ${name}`,
      members:
        slot.type === "boolean"
          ? [
              ["no", "no"],
              ["yes", "yes"],
            ]
          : membersOf(slot),
      isRequired: schema[group]?.required.includes(name),
    })),
  );
}

/** What a field is set to. A setting that the rules no longer allow is passed over. */
function given({ key, members, isRequired }, settings) {
  const text = settings[key];
  // Release 0.1.0 stored a number that was half typed as `?`.
  if (!members) return text?.trim() && text !== "?" ? text : undefined;
  if (members.some(([name]) => name === text)) return text;
  return isRequired ? members[0]?.[0] : undefined;
}

/** The `inputs`, `options`, `rolled` and `chosen` of a request. */
export function situation(fields, settings) {
  const values = (group) =>
    fields
      .filter((field) => field.group === group)
      .map((field) => [field.name, given(field, settings)])
      .filter(([, text]) => text !== undefined);
  return Object.fromEntries(GROUPS.map((group) => [group, Object.fromEntries(values(group))]));
}

function inFront(inputs) {
  const track = inputs.find((field) => field.slot["x-role"] === "track");
  const vital = inputs.filter((field) => field.isRequired || field === track);
  const spare = inputs.filter((field) => !vital.includes(field));
  const chosen = [...vital, ...spare].slice(0, Math.max(MOST_IN_FRONT, vital.length));
  return inputs.filter((field) => chosen.includes(field));
}

/** The arrow keys step a whole number, as they do in a number field. */
function step(event) {
  const { target, key } = event;
  const by = { ArrowUp: 1n, ArrowDown: -1n }[key];
  const text = target.value.trim() || target.placeholder;
  if (!by || !/^-?\d+$/.test(text)) return;
  event.preventDefault();
  target.value = BigInt(text) + by;
  target.oninput();
}

export class Form {
  #shape = "";
  #controls = new Map();
  #behind = [];

  constructor(view) {
    this.view = view;
  }

  /** `filled` is a reply's account of the inputs and options, which has the defaults in force. */
  show(schema, settings, filled) {
    const fields = fieldsOf(schema);
    write(byId("summary"), schema.inputs.description ?? "");
    const shape = JSON.stringify(fields);
    if (shape !== this.#shape) this.#build(fields, schema.battle);
    this.#shape = shape;
    for (const field of fields) {
      this.#fillIn(field, settings, own(filled?.[field.group], field.name));
      this.#linkToEntry(field, own(schema.entries, field.slot["x-type"]));
    }
    const set = this.#behind.filter((field) => given(field, settings) !== undefined).length;
    byId("more").hidden = !this.#behind.length;
    const more = counted(this.#behind.length, "more setting");
    write(byId("more").firstElementChild, more + (set ? `, ${set} changed` : ""));
    byId("reset").hidden = !fields.some((field) => settings[field.key]);
  }

  /** In a battle, each side's first combatant has a row. */
  #build(fields, battle) {
    const inputs = fields.filter((field) => field.group === "inputs");
    const of = ({ combatants }) =>
      inputs.filter(({ name }) => name.startsWith(`${combatants[0]}.`));
    const rows = (battle?.sides.map(of) ?? [inputs]).map(inFront);
    this.#behind = fields.filter((field) => !rows.flat().includes(field));
    this.#controls.clear();
    const labelled = (some) => some.map((field) => this.#labelled(field));
    fill(
      byId("fields"),
      rows.map((row) => element(".fields", labelled(row))),
    );
    fill(
      byId("more").lastElementChild,
      Object.entries(TITLES).map(([group, title]) => {
        const some = this.#behind.filter((field) => field.group === group);
        return (
          some.length > 0 && [title && element("h3", title), element(".fields", labelled(some))]
        );
      }),
    );
  }

  #labelled({ key, name, slot, members }) {
    const control = element(members ? "select" : "input", { name: `field-${name}` });
    if (members)
      offer(
        control,
        members.map(([value, label]) => [value, spaced(label)]),
        "",
      );
    else Object.assign(control, { spellcheck: false, autocapitalize: "off", autocomplete: "off" });
    // A track may start from dice, which a number field wouldn't take.
    if (slot.type === "integer" && slot["x-role"] === "track") control.onkeydown = step;
    else if (slot.type === "integer") {
      Object.assign(control, { type: "number", min: slot.minimum ?? "", max: slot.maximum ?? "" });
    }
    // What is only the start of a number leaves the results as they are.
    const isUnfinished = () => control.validity.badInput || /^\s*[-+.]\s*$/.test(control.value);
    control.oninput = () => isUnfinished() || this.view.set({ [key]: control.value });
    control.onblur = () => this.view.set({});
    this.#controls.set(key, control);
    const title = slot.description ?? "";
    const label = element(
      "label",
      { title },
      element("span", spaced(slot.title).replace(".", ": ")),
      control,
    );
    return element(".field", label, members && element("button.place", "edit"));
  }

  /** Beside a chosen armor, say, goes a way to its row in the rules. */
  #linkToEntry({ key, name }, entries) {
    const control = this.#controls.get(key);
    const button = control.parentElement.nextElementSibling;
    const place = own(entries, control.value);
    if (!button) return;
    button.hidden = place?.file !== this.view.fileName;
    button.ariaLabel = `Edit this ${spaced(name)} in the rules`;
    button.onclick = () => this.view.editor.goTo(place.line, place.column);
  }

  #fillIn(field, settings, inForce) {
    const control = this.#controls.get(field.key);
    const text = given(field, settings);
    const usual = text === undefined ? (inForce ?? field.slot.default) : field.slot.default;
    const fallback = usual === undefined ? "" : cellText(usual);
    control.classList.toggle("changed", text !== undefined && text !== fallback);
    if (!field.members) {
      control.placeholder = UNSET[field.group] ?? (field.isRequired ? "needed" : fallback);
      if (control === document.activeElement) return;
    }
    // The arrows of a number field step from its value, so that holds the default too.
    const value = text ?? (field.members || field.slot.type === "integer" ? fallback : "");
    if (control.value !== value || control.validity.badInput) control.value = value;
  }
}
