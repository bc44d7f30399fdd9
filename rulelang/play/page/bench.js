// From the rules and settings to the questions worth asking, and from their replies to the cards.

import { Baseline } from "./baseline.js";
import { Completion } from "./completion.js";
import { byId, offer, redraw, write } from "./dom.js";
import { EXTRA_SLOTS, Extras } from "./extras.js";
import { showFight, showWins } from "./fight.js";
import { own, spaced } from "./figures.js";
import { Form, fieldsOf, situation } from "./form.js";
import { gridQuestion, planGrid, showGrid } from "./grid.js";
import { isNumeric, showOdds } from "./odds.js";
import { PENDING, glance } from "./parts.js";
import { Questions } from "./questions.js";
import { inForce, showSubject, subjectOf } from "./subject.js";
import { showExamples, showVerdict } from "./verdicts.js";

/** The most urgent first. */
const SLOTS = [
  ...["highlight", "load", "schema", "pinned schema", "trace", "odds", "touch up", "complete"],
  ...["fight", "pinned fight", "grid", "pinned grid", "check", ...EXTRA_SLOTS],
];
const NOTHING_YET = "The results will appear once the mistakes in the rules are mended.";
const HELD = "These results are from before the mistake.";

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
  /** The `text`, `name` and `bases` of a request. */
  rules = null;
  settings = {};
  /** The `situation` and `title` that the results are for, while the rules load. */
  shown = null;
  /** The files that the rules extended when they last loaded. */
  lastBases = {};
  /** The one that is shown unless another is chosen. */
  firstProcedure = null;
  /** The last reply's account of the inputs and options. */
  filled = null;
  #colouring = null;

  constructor(engine, editor, { storage, onSet, onAnswer, onFailure }) {
    const answered = () => (onAnswer(), this.#refresh());
    const changed = () => this.change();
    this.editor = editor;
    this.questions = new Questions(engine, SLOTS, answered, onFailure);
    /** `copies` has, for each card, the request for its document, or the reply. */
    this.view = { fileName: "", text: "", kinds: [], copies: {}, set: onSet, editor };
    this.form = new Form(this.view);
    this.extras = new Extras(this.questions, this.view, changed);
    this.completion = new Completion(editor, changed);
    const current = () => ({ ...this.shown, rules: this.#wholeRules() });
    this.baseline = new Baseline(storage, current, changed);
  }

  #wholeRules() {
    return { ...this.rules, bases: this.lastBases };
  }

  /** For other rules altogether: nothing on show may pass for a result of theirs. */
  startOver(settings) {
    Object.assign(this, { settings, filled: null, lastBases: {} });
    Object.assign(this.view, { kinds: [], copies: {} });
    this.extras.closeAll();
    this.completion.close();
    byId("cards").hidden = byId("held").hidden = true;
    for (const part of document.querySelectorAll(".body, #problems, #verdict")) {
      redraw(part, [Symbol("nothing")], () => []);
    }
    glance();
  }

  /** Call after anything that the user does. */
  change(changes = {}) {
    if (changes.rules) {
      const lines = this.editor.lines.uncoloured();
      this.#colouring = lines && {
        lines,
        slot: lines.every((line) => line.isColoured || line.isNearly) ? "touch up" : "highlight",
        rules: { text: lines.map((line) => line.text).join("\n") },
      };
    }
    Object.assign(this, changes);
    this.questions.newTurn();
    this.#refresh();
  }

  #refresh() {
    const { view, rules } = this;
    const ask = (slot, question) => this.questions.ask(slot, rules, question);
    if (rules) Object.assign(view, { fileName: rules.name, text: rules.text });
    this.#colour();
    const completions = ask("complete", this.completion.question);
    if (completions) this.completion.take(completions);

    const loaded = ask("load", { method: "schema" });
    const first = loaded?.result;
    const subject = first && subjectOf(this.settings, first);
    const isAnother = first && (subject.procedure !== first.procedure || "order" in subject);
    const another = ask("schema", isAnother && { method: "schema", ...subject });
    const described = isAnother ? another : loaded;
    const schema = described?.result;
    const checked = ask("check", first && { method: "check" });
    this.shown = null;
    if (first) {
      Object.assign(this, { lastBases: first.bases, firstProcedure: first.procedure });
      view.kinds = Object.keys(first.entries);
      byId("cards").hidden = false;
      showSubject(subject, first, described, this.settings, view);
    }
    this.baseline.show(schema && this.#wholeRules());
    view.was = this.baseline.was;
    const runs = schema ? this.#fillCards(schema, subject, checked) : this.#holdCards();
    if (loaded) this.#judge(loaded, checked, runs);
    byId("glance").ariaBusy = byId(byId("wins").hidden ? "odds" : "wins").ariaBusy;
    byId("pin").disabled = !schema;
    this.questions.proceed();
  }

  /** Colours that are nearly right can wait for the odds. */
  #colour() {
    const { lines, slot, rules } = this.#colouring ?? {};
    for (const each of ["highlight", "touch up"]) {
      const reply = this.questions.ask(each, each === slot && rules, { method: "highlight" });
      if (!reply) continue;
      this.editor.lines.colour(lines, reply.result?.spans ?? []);
      this.editor.paint();
      this.#colouring = null;
    }
  }

  #judge(loaded, checked, runs) {
    const found = showVerdict(loaded, checked, runs, this.view);
    this.editor.lines.mark(found.filter((each) => each.file === this.rules.name));
    this.editor.paint();
    byId("waiting").hidden = true;
    byId("held").hidden = !loaded.error;
    write(byId("held"), byId("cards").hidden ? NOTHING_YET : HELD);
    byId("cards").classList.toggle("held", Boolean(loaded.error));
  }

  #holdCards() {
    for (const slot of ["odds", "fight", "grid"]) this.questions.ask(slot, null);
    this.extras.pause();
    // An earlier text's handout would be printed with nothing to say that it is one.
    this.view.copies.handout = { ...this.view.copies.handout, ...this.rules };
    for (const card of document.querySelectorAll(".card:has(.body)")) card.ariaBusy = "true";
    return [];
  }

  /** What to ask the pinned rules, once they have said what they take; or else nothing. */
  #pinnedSituation(now) {
    const { baseline } = this;
    const question = baseline.pinned && { method: "schema", ...baseline.subject(now) };
    const reply = this.questions.ask("pinned schema", baseline.pinned?.rules, question);
    return reply && baseline.situation(now, reply.result);
  }

  /** Gives the replies in which a run may have failed. */
  #fillCards(schema, subject, checked) {
    const { view, rules, questions } = this;
    const [fields, settings] = [fieldsOf(schema), inForce(this.settings, schema)];
    const now = { ...subject, ...situation(fields, settings) };
    // One round of a battle says little, and may be costly.
    const output = !schema.battle && chosenOutput(schema, settings.output);
    this.shown = { situation: now, title: schema.title };

    const [pinned, then] = [this.baseline.pinned?.rules, this.#pinnedSituation(now)];
    const askBoth = (slot, question) => {
      const asked = question && question(now);
      view.copies[slot] = { ...rules, ...asked, method: `${slot}_document` };
      const before = questions.ask(`pinned ${slot}`, pinned, question && then && question(then));
      return [questions.ask(slot, rules, asked), before ?? (pinned && PENDING)];
    };

    const baseline = then && { ...pinned, ...then };
    const question = output && { ...now, method: "odds_card", of: [output], baseline };
    const odds = questions.ask("odds", rules, question);
    const fight = schema.endings.length > 0 && ((of) => ({ ...of, method: "fight_card" }));
    const fights = askBoth("fight", fight);
    Object.assign(view.copies, {
      odds: { ...rules, ...now, of: [output], method: "odds_document" },
      wins: view.copies.fight,
      examples: { ...rules, method: "examples_document" },
      handout: { ...rules, options: now.options, method: "handout" },
    });

    const lead = schema.battle ? fights[0] : odds;
    const asked = (schema.battle ? fights : [odds]).flatMap((each) => each?.result?.asked ?? []);
    if (lead) this.baseline.tell(now, then, lead.result ? asked : []);
    // Until the reply says what the defaults come to, the form keeps those that it shows.
    this.filled = lead ? lead.result?.asked[0] : this.filled;
    const filled = this.filled?.procedure === schema.procedure ? this.filled : null;
    this.form.show(schema, settings, filled);

    byId("odds").hidden = !output;
    if (output) this.#showOdds(odds, schema, output, Boolean(pinned && !then));
    byId("wins").hidden = !schema.battle;
    if (schema.battle) showWins(...fights, view);
    byId("fight").hidden = !fight;
    showFight(...fights, view);

    const plan = (output || schema.battle) && planGrid(schema, fields, settings, output, filled);
    const grids = askBoth("grid", plan && ((of) => gridQuestion(plan, of)));
    byId("grid").hidden = !plan;
    if (plan) showGrid(...grids, plan, filled, view);

    showExamples(checked, view);
    return [odds, fights[0], this.extras.show(rules, schema, now)];
  }

  #showOdds(reply, schema, output, isAwaited) {
    const slot = schema.outputs.properties[output];
    const choices = Object.keys(schema.outputs.properties).map((name) => [name, spaced(name)]);
    const wanted = this.settings.cumulative;
    const cumulative = ["at least", "at most"].find((mode) => mode === wanted) ?? "exactly";
    offer(byId("output"), choices, output);
    byId("output").title = slot.description ?? "";
    Object.assign(byId("cumulative"), { hidden: !isNumeric(slot), value: cumulative });
    showOdds(reply, { output, slot, cumulative, isAwaited }, this.view);
  }
}
