// From the rules and settings to the questions worth asking, and from their replies to the cards.

import { byId, offer, redraw } from "./dom.js";
import { USUAL_ROUNDS, roundsToShow, showFight } from "./fight.js";
import { own, spaced } from "./figures.js";
import { Form, fieldsOf, situation } from "./form.js";
import { gridQuestion, planGrid, showGrid } from "./grid.js";
import { isNumeric, showOdds } from "./odds.js";
import { Questions } from "./questions.js";
import { showTrace } from "./trace.js";
import { showExamples, showVerdict } from "./verdicts.js";

const withBaselines = (...names) => names.flatMap((name) => [name, `pinned ${name}`]);
const CARD_SLOTS = ["roll", ...withBaselines("odds", "fight", "grid", "long fight"), "check"];

function chosenOutput(schema, wanted) {
  const slots = schema.outputs.properties;
  const names = Object.keys(slots);
  const amount = names.find((name) => slots[name]["x-role"] === "output" && isNumeric(slots[name]));
  return [wanted, "taken", amount, names[0]].find((name) => name && own(slots, name));
}

export class Bench {
  /** The `text`, `name` and `bases` of a request; null while someone is in the middle of typing. */
  rules = null;
  settings = {};
  /** The `rules`, `situation` and `label` of the baseline, if one is pinned. */
  pinned = null;
  /** The seed of the roll on show, if there is one. */
  seed = null;
  /** The `situation` and `title` that the results are for, while the rules load. */
  shown = null;
  /** The files that the rules extended when they last loaded. */
  lastBases = {};
  /** The last reply's account of the inputs and options. */
  filled = null;
  #colouring = null;

  constructor(engine, editor, { onSet, onAnswer, onFailure }) {
    const order = ["highlight", "load", "schema", ...CARD_SLOTS];
    const answered = () => (onAnswer(), this.#refresh());
    this.editor = editor;
    this.questions = new Questions(engine, order, answered, onFailure);
    this.view = { fileName: "", set: onSet, goTo: (line, column) => editor.goTo(line, column) };
    this.form = new Form(this.view);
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
    if (schema) this.#fillCards(schema, checked);
    else {
      for (const slot of CARD_SLOTS) if (!/^pinned|check/.test(slot)) ask(slot, null);
      for (const card of document.querySelectorAll(".card:has(.body)")) card.ariaBusy = "true";
    }
    byId("glance").ariaBusy = byId("odds").ariaBusy;
    byId("pin").disabled = !schema;
    byId("baseline").hidden = !this.pinned;
    byId("baseline").firstElementChild.textContent = `Baseline: ${this.pinned?.label}`;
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

  /** The replies to one question, put to the rules as they are and to the baseline. */
  #askBoth(slot, question, pinnedQuestion = question) {
    const { pinned } = this;
    return [
      this.questions.ask(slot, this.rules, question && question(this.shown.situation)),
      this.questions.ask(
        `pinned ${slot}`,
        pinned?.rules,
        pinned && pinnedQuestion && pinnedQuestion(pinned.situation),
      ),
    ];
  }

  #fillCards(schema, checked) {
    const { settings, view } = this;
    const fields = fieldsOf(schema);
    const now = { procedure: schema.procedure, ...situation(fields, settings) };
    const output = chosenOutput(schema, settings.output);
    this.shown = { situation: now, title: schema.title };
    this.lastBases = schema.bases;
    byId("cards").hidden = false;

    const odds = this.#askBoth(
      "odds",
      output && ((of) => ({ ...of, method: "odds", of: [output] })),
    );
    const filled = odds[0]?.result?.results[0];
    // Until the reply says what the defaults come to, the form keeps those that it shows.
    this.filled = odds[0] ? filled : this.filled;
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
      showOdds(...odds, { output, slot, cumulative }, view);
    }

    const fightOf = (rounds) => rounds && ((of) => ({ ...of, method: "fight", rounds }));
    const fights = this.#askBoth("fight", schema.endings.length && fightOf(USUAL_ROUNDS));
    const longer = this.#askBoth(
      "long fight",
      ...fights.map((each) => fightOf(roundsToShow(each)) ?? null),
    );
    byId("fight").hidden = !schema.endings.length;
    showFight(...fights.map((each, side) => (longer[side]?.result ? longer[side] : each)), view);

    const plan = output && planGrid(schema, fields, settings, output);
    const grids = this.#askBoth("grid", plan && ((of) => gridQuestion(plan, of)));
    byId("grid").hidden = !plan;
    if (plan) showGrid(...grids, plan, filled, view);

    const roll = this.seed !== null && { ...now, method: "resolve", seed: this.seed };
    byId("trace").hidden = !roll;
    showTrace(this.questions.ask("roll", this.rules, roll), schema, view);
    showExamples(checked, view);
  }
}
