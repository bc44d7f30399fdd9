// The pinned baseline: what it is asked, and the bar that says what is being compared.

import { byId, element, offer, write } from "./dom.js";
import { cellText, own, spaced, timeInWords } from "./figures.js";
import { GROUPS, fieldsOf } from "./form.js";

const MODES = [
  ["rules", "the pinned rules, with these inputs"],
  ["inputs", "the pinned rules and inputs"],
];
const WAS = {
  rules: (text) => `was ${text}`,
  inputs: (text) => `${text} with the pinned inputs`,
};

export class Baseline {
  /** The `rules`, `situation` and `label` that were pinned, and any `mode` that was chosen. */
  pinned;
  #mode = "rules";
  #choice = element("select", { id: "compared", ariaLabel: "Compare with" });
  #note = element("small", { id: "differences" });

  /** `current` gives the `rules`, `situation` and `title` that are on show. */
  constructor(storage, current, onChange) {
    this.pinned = storage.get("baseline");
    const keep = (pinned) => {
      storage.set("baseline", (this.pinned = pinned));
      write(this.#note, "");
      onChange();
    };
    byId("pin").onclick = () => {
      const { rules, situation, title } = current();
      keep({ rules, situation, label: `${title} as of ${timeInWords()}` });
    };
    byId("unpin").onclick = () => (keep(null), byId("pin").focus());
    this.#choice.onchange = () => keep({ ...this.pinned, mode: this.#choice.value });
    byId("unpin").before(this.#choice);
    byId("baseline").append(this.#note);
  }

  /** Words a figure of the baseline's. */
  get was() {
    return WAS[this.#mode];
  }

  /** Until the rules differ from the pinned ones, only the inputs are worth comparing. */
  show(rules) {
    const { pinned } = this;
    byId("baseline").hidden = !pinned;
    if (!pinned) return;
    const spelled = ({ text, bases }) => JSON.stringify([text, bases]);
    if (rules) this.#mode = spelled(rules) === spelled(pinned.rules) ? "inputs" : "rules";
    this.#mode = pinned.mode ?? this.#mode;
    // Older pins list their inputs after the time.
    const label = pinned.label.split(`, ${spaced(pinned.situation.procedure)}`)[0];
    write(byId("baseline").firstElementChild, `Baseline: ${label}`);
    offer(this.#choice, MODES, this.#mode);
  }

  /** The procedure or battle whose schema `situation` needs. */
  subject(now) {
    const { procedure, sides, order } = this.#mode === "inputs" ? this.pinned.situation : now;
    return { procedure, sides, order };
  }

  /**
   * What to ask the pinned rules. A name that they lack is left out, and `tell` says so. A value
   * that they lack is not, since their default would pass for it.
   */
  situation(now, schema) {
    const then = this.pinned.situation;
    if (this.#mode === "inputs") return then;
    const asked = { ...now };
    for (const group of GROUPS) {
      const fields = schema ? fieldsOf(schema).filter((field) => field.group === group) : [];
      const pairs = fields.map(({ name, isRequired }) => [
        name,
        own(now[group], name) ?? (isRequired ? own(then[group], name) : undefined),
      ]);
      asked[group] = Object.fromEntries(pairs.filter(([, text]) => text !== undefined));
    }
    return asked;
  }

  /** Says where the two questions differ. `filled` is each as it was answered, with defaults. */
  tell(now, then, [filledNow, filledThen]) {
    if (!filledThen) return write(this.#note, "");
    const [ours, theirs] = [
      { ...now, ...filledNow },
      { ...then, ...filledThen },
    ];
    const differences = GROUPS.flatMap((group) =>
      Object.keys({ ...theirs[group], ...now[group] }).map((name) => {
        const [here, there] = [ours, theirs].map((side) => own(side[group], name));
        const isSame = here !== undefined && JSON.stringify(here) === JSON.stringify(there);
        if (there === undefined) return `${name} isn't ${this.#mode === "rules" ? "used" : "set"}`;
        const isSet = here !== undefined || own(then[group], name) !== undefined;
        return !isSame && isSet && `${name} = ${cellText(there)}`;
      }),
    );
    const all = [
      ours.procedure !== theirs.procedure && `the procedure is ${theirs.procedure}`,
      ...differences,
    ].filter(Boolean);
    write(this.#note, all.length > 0 ? `There, ${spaced(all.join(", "))}.` : "");
  }
}
