// The cards that a click opens: one roll, one fight told, best play and the audit.
// The last two are slow, so an edit doesn't ask them again. It only marks them as out of date.

import { drawDocument, words } from "./documents.js";
import { byId, element, fill, offer, write } from "./dom.js";
import { spaced } from "./figures.js";
import { isNumeric } from "./odds.js";
import { failure, place, showCard } from "./parts.js";
import { showTrace } from "./trace.js";

export const EXTRA_SLOTS = ["trace", "story", "finding", "best", "audit"];

const newSeed = () => crypto.getRandomValues(new Uint32Array(1))[0];
const spelled = ({ text, name, bases }, question) => JSON.stringify([text, name, bases, question]);

export class Extras {
  /** By each open card: its `seed`, or else the `rules` and `question` that it was asked. */
  #open = new Map();
  #awaited = null;
  /** The command of the finding that is unfolded. */
  #finding = null;
  #findingAnswer = element(".answer");

  constructor(questions, view, onChange) {
    Object.assign(this, { questions, view, onChange });
    for (const id of ["goal", "player", "opposed"]) byId(id).onchange = () => this.open("best");
    byId("cost").onchange = () => this.open("audit");
  }

  open(id) {
    this.#open.set(id, { seed: newSeed() });
    if (id === "audit") this.#finding = null;
    this.reveal(id);
    this.onChange();
    byId(id).scrollIntoView({ block: "nearest" });
  }

  /** Brings any card into view once it has its answer. */
  reveal(id) {
    this.#awaited = byId(id);
  }

  close(id) {
    this.#open.delete(id);
    this.onChange();
  }

  closeAll() {
    this.#open.clear();
    for (const id of ["goal", "player"]) fill(byId(id));
    this.#finding = this.#awaited = null;
  }

  /** Until the rules have loaded, nothing is worked out, but answers are kept. */
  pause() {
    for (const id of EXTRA_SLOTS) {
      const { rules, question } = this.#open.get(id) ?? {};
      this.questions.ask(id, this.questions.hasReply(id) && rules, question);
    }
  }

  /** `now` is the procedure and its inputs. Gives the roll's reply. */
  show(rules, schema, now) {
    const { view } = this;
    const goal = schema.decisions.length > 0 && goalOf(schema);
    const can = { story: schema.endings.length > 0, best: goal };
    for (const [id, isPossible] of Object.entries(can)) {
      byId(`open-${id}`).hidden = !isPossible;
      if (!isPossible) this.#open.delete(id);
    }
    const rolled = (id, method) => {
      const question = this.#open.has(id) && { ...now, method, seed: this.#open.get(id).seed };
      view.copies[id] = { ...rules, ...question, method: `${id}_document` };
      return this.questions.ask(id, rules, question);
    };
    const replies = {
      trace: rolled("trace", "resolve"),
      story: rolled("story", "story_document"),
      best: this.#slow("best", rules, { ...now, ...goal }),
      audit: this.#slow("audit", rules, auditOf(schema, now)),
    };
    for (const id of Object.keys(replies)) byId(id).hidden = !this.#open.has(id);
    showTrace(replies.trace, schema, view);
    for (const id of ["story", "best"]) {
      showCard(byId(id), replies[id], [], view, (result) => drawDocument(result.document));
    }
    this.#showAudit(replies.audit, rules);
    if (this.#awaited?.matches("[aria-busy=false]:not([hidden])")) {
      this.#awaited.scrollIntoView({ block: "nearest" });
      this.#awaited = null;
    }
    return replies.trace;
  }

  #slow(id, rules, question) {
    const asked = this.#open.get(id);
    if (!asked) return this.questions.ask(id, null);
    if (!asked.rules) Object.assign(asked, { rules, question });
    const isStale = spelled(asked.rules, asked.question) !== spelled(rules, question);
    const isDropped = isStale && !this.questions.hasReply(id);
    const reply = this.questions.ask(id, !isDropped && asked.rules, asked.question);
    byId(id).classList.toggle("is-stale", isStale);
    this.view.copies[id] = reply;
    return reply;
  }

  #showAudit(reply, rules) {
    const { view } = this;
    const command = reply && this.#finding;
    const question = command && { method: "finding_document", command };
    const shown = this.questions.ask("finding", rules, question);
    if (shown !== this.#findingAnswer.reply) {
      this.#findingAnswer.reply = shown;
      if (shown) fill(this.#findingAnswer, findingAnswer(shown, view));
    }
    const finding = (item) => {
      const summary = element("summary", words(item.words));
      const details = element("details", { name: "finding" }, summary);
      summary.onclick = () => {
        this.#finding = details.open ? null : item.command;
        details.append(fill(this.#findingAnswer, element("p.caption", "Working it out…")));
        this.#findingAnswer.reply = null;
        this.onChange();
      };
      return element("li.finding", details);
    };
    showCard(byId("audit"), reply, [], view, (result) => drawDocument(result.document, finding));
  }
}

function findingAnswer({ result, error }, view) {
  if (error) return failure(error, view);
  if (result.document) return drawDocument(result.document);
  return element("p", "Without it, the odds are the same. ", place(result.place, view));
}

/** Offers the list, and keeps what is chosen if it is still there. */
function chosenFrom(select, choices) {
  const [value] = choices.find(([each]) => each === select.value) ?? choices[0] ?? [];
  offer(select, choices, value);
  return value;
}

/** Offers the goals that this procedure has, and gives the chosen one as a question, if it has any. */
function goalOf({ endings, outputs, decisions, battle }) {
  const both = (method, name, label, aims = ["most", "least"]) =>
    aims.map((aim) => [JSON.stringify({ method, [aim]: name }), `${aim} ${label}`]);
  const sides = battle?.sides.map(({ name }) => name) ?? [];
  const named = decisions.map(({ chooser }) => chooser);
  const choosers = [...new Set([...sides.filter((side) => named.includes(side)), ...named])];
  const player = chosenFrom(
    byId("player"),
    choosers.map((name) => [name, spaced(name)]),
  );
  const foe = choosers.length === 2 && choosers.find((name) => name !== player);
  const amounts = Object.entries(outputs.properties).filter(
    ([, slot]) => isNumeric(slot) || slot.type === "boolean",
  );
  const win = { method: "fight_document", most: `ending=${player}` };
  const ofFight = [
    sides.includes(player) ? [[JSON.stringify(win), "most chance to win"]] : [],
    both(
      "fight_document",
      "rounds",
      "rounds",
      player === "attacker" ? ["least", "most"] : undefined,
    ),
    ...(endings.length > 1 && !battle ? endings : []).map((label) =>
      both("fight_document", `ending=${label}`, `chance of ${label}`),
    ),
  ];
  const ofOneRun = amounts.map(([name, slot]) =>
    battle && slot["x-role"] === "track"
      ? both("fight_document", name, `${spaced(name)} at the end`)
      : both("odds_document", name, `${spaced(name)} in one ${battle ? "round" : "run"}`),
  );
  const goal = chosenFrom(byId("goal"), [endings.length > 0 ? ofFight : [], ofOneRun].flat(2));
  byId("opposed").parentElement.hidden = !foe;
  write(byId("foe"), foe ? `against ${spaced(foe)}, who plays best too` : "");
  const against = foe && byId("opposed").checked ? foe : null;
  return goal && { ...JSON.parse(goal), player: choosers.length > 1 ? player : null, against };
}

/** Any number that an entry has may be its cost. */
function auditOf({ inputs }, { options }) {
  const fields = Object.values(inputs.$defs ?? {}).flatMap((kind) =>
    Object.entries(kind.properties).filter(([, slot]) => isNumeric(slot)),
  );
  const names = [...new Set(fields.map(([name]) => name))];
  const choices = [["", "nothing"], ...names.map((name) => [name, spaced(name)])];
  byId("cost").parentElement.hidden = !names.length;
  return { method: "audit_document", options, cost: chosenFrom(byId("cost"), choices) || null };
}
