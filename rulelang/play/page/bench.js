// From the rules and settings to the questions worth asking, and from their replies to the cards.

import { Baseline } from "./baseline.js";
import { byId, offer, redraw } from "./dom.js";
import { showFight } from "./fight.js";
import { own, spaced } from "./figures.js";
import { Form, fieldsOf, situation } from "./form.js";
import { gridQuestion, planGrid, showGrid } from "./grid.js";
import { isNumeric, showOdds } from "./odds.js";
import { Questions } from "./questions.js";
import { showTrace } from "./trace.js";
import { showExamples, showVerdict } from "./verdicts.js";

const CARD_SLOTS = ["roll", "odds", "fight", "pinned fight", "grid", "pinned grid", "check"];

/** Unless one is wanted, the last amount that can't be below 0: a total comes after its parts. */
function chosenOutput(schema, wanted) {
  const slots = schema.outputs.properties;
  const names = Object.keys(slots);
  const amounts = names.filter(
    (name) => slots[name]["x-role"] === "output" && isNumeric(slots[name]),
  );
  const total = amounts.findLast((name) => slots[name].minimum === 0) ?? amounts.at(-1);
  return [wanted, total, names[0]].find((name) => name && own(slots, name));
}

export class Bench {
  /** The `text`, `name` and `bases` of a request; null while someone is in the middle of typing. */
  rules = null;
  settings = {};
  /** The seed of the roll on show, if there is one. */
  seed = null;
  /** The `situation` and `title` that the results are for, while the rules load. */
  shown = null;
  /** The files that the rules extended when they last loaded. */
  lastBases = {};
  /** The last reply's account of the inputs and options. */
  filled = null;
  #colouring = null;

  constructor(engine, editor, { storage, onSet, onAnswer, onFailure }) {
    const order = ["highlight", "load", "schema", "pinned schema", ...CARD_SLOTS];
    const answered = () => (onAnswer(), this.#refresh());
    this.editor = editor;
    this.questions = new Questions(engine, order, answered, onFailure);
    this.view = { fileName: "", set: onSet, goTo: (line, column) => editor.goTo(line, column) };
    this.form = new Form(this.view);
    const current = () => ({ ...this.shown, rules: this.#wholeRules() });
    this.baseline = new Baseline(storage, current, () => this.change());
  }

  #wholeRules() {
    return { ...this.rules, bases: this.lastBases };
  }

  /** For other rules altogether: nothing on show may pass for a result of theirs. */
  startOver(settings) {
    Object.assign(this, { settings, seed: null, filled: null, lastBases: {} });
    byId("cards").hidden = byId("held").hidden = true;
    for (const part of document.querySelectorAll(".body, #problems, #verdict, #glance")) {
      redraw(part, [Symbol("nothing")], () => []);
    }
  }

  /** Call after anything that the user does. */
  change(changes = {}) {
    if ("rules" in changes) {
      const lines = changes.rules && this.editor.lines.uncoloured();
      this.#colouring = lines && {
        lines,
        rules: { text: lines.map((line) => line.text).join("\n") },
      };
    }
    Object.assign(this, changes);
    this.questions.newTurn();
    this.#refresh();
  }

  #refresh() {
    const ask = (slot, question) => this.questions.ask(slot, this.rules, question);
    this.#colour();
    const loaded = ask("load", { method: "schema" });
    const { procedure } = this.settings;
    const isAnother = loaded?.result?.procedures.indexOf(procedure) > 0;
    const another = ask("schema", isAnother && { method: "schema", procedure });
    const schema = (isAnother ? another : loaded)?.result;
    const checked = ask("check", loaded?.result && { method: "check" });
    this.view.fileName = this.rules?.name ?? this.view.fileName;
    if (loaded) this.#judge(loaded, checked);
    this.shown = null;
    this.lastBases = schema?.bases ?? this.lastBases;
    this.baseline.show(schema && this.#wholeRules());
    this.view.was = this.baseline.was;
    if (schema) this.#fillCards(schema, checked);
    else {
      for (const slot of CARD_SLOTS) if (!/^pinned|check/.test(slot)) ask(slot, null);
      for (const card of document.querySelectorAll(".card:has(.body)")) card.ariaBusy = "true";
    }
    byId("glance").ariaBusy = byId("odds").ariaBusy;
    byId("pin").disabled = !schema;
    this.questions.proceed();
  }

  #colour() {
    const reply = this.questions.ask("highlight", this.#colouring?.rules, { method: "highlight" });
    if (!reply) return;
    this.editor.lines.colour(this.#colouring.lines, reply.result?.spans ?? []);
    this.editor.paint();
    this.#colouring = null;
  }

  #judge(loaded, checked) {
    const found = showVerdict(loaded, checked, this.view);
    this.editor.lines.mark(found.filter((each) => each.file === this.rules.name));
    this.editor.paint();
    byId("waiting").hidden = true;
    byId("held").hidden = !loaded.error;
    byId("held").textContent = byId("cards").hidden
      ? "The results will appear once the mistakes in the rules are mended."
      : "These results are from before the mistake in the rules.";
    byId("cards").classList.toggle("held", Boolean(loaded.error));
  }

  /** What to ask the pinned rules, once they have said what they take; or else nothing. */
  #pinnedSituation(now) {
    const { baseline } = this;
    const question = baseline.pinned && { method: "schema", procedure: baseline.procedure(now) };
    const reply = this.questions.ask("pinned schema", baseline.pinned?.rules, question);
    return reply && baseline.situation(now, reply.result);
  }

  #fillCards(schema, checked) {
    const { settings, view } = this;
    const fields = fieldsOf(schema);
    const now = { procedure: schema.procedure, ...situation(fields, settings) };
    const output = chosenOutput(schema, settings.output);
    this.shown = { situation: now, title: schema.title };
    byId("cards").hidden = false;

    const [pinned, then] = [this.baseline.pinned?.rules, this.#pinnedSituation(now)];
    const askBoth = (slot, question) => [
      this.questions.ask(slot, this.rules, question && question(now)),
      this.questions.ask(`pinned ${slot}`, pinned, question && then && question(then)),
    ];

    const baseline = then && { ...pinned, ...then };
    const question = output && { ...now, method: "odds_card", of: [output], baseline };
    const odds = this.questions.ask("odds", this.rules, question);
    const asked = odds?.result?.asked ?? [];
    if (odds) this.baseline.tell(now, then, asked);
    // Until the reply says what the defaults come to, the form keeps those that it shows.
    this.filled = odds ? asked[0] : this.filled;
    this.form.show(schema, settings, this.filled?.procedure === now.procedure ? this.filled : null);
    byId("odds").hidden = !output;
    if (output) {
      const slot = schema.outputs.properties[output];
      const names = Object.keys(schema.outputs.properties);
      const cumulative =
        ["at least", "at most"].find((mode) => mode === settings.cumulative) ?? "exactly";
      offer(
        byId("output"),
        names.map((name) => [name, spaced(name)]),
        output,
      );
      byId("output").title = slot.description ?? "";
      Object.assign(byId("cumulative"), { hidden: !isNumeric(slot), value: cumulative });
      showOdds(odds, { output, slot, cumulative }, view);
    }

    const fight = schema.endings.length > 0 && ((of) => ({ ...of, method: "fight_card" }));
    byId("fight").hidden = !fight;
    showFight(...askBoth("fight", fight), view);

    const plan = output && planGrid(schema, fields, settings, output);
    const grids = askBoth("grid", plan && ((of) => gridQuestion(plan, of)));
    byId("grid").hidden = !plan;
    if (plan) showGrid(...grids, plan, asked[0], view);

    const roll = this.seed !== null && { ...now, method: "resolve", seed: this.seed };
    byId("trace").hidden = !roll;
    showTrace(this.questions.ask("roll", this.rules, roll), schema, view);
    showExamples(checked, view);
  }
}
