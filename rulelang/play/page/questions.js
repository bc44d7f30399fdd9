// Decides which question the interpreter works on. Each has a named slot, and a reply is only ever
// stored with the question that it answers, so a stale one can't take a newer one's place.

/** In milliseconds. A question that takes longer lets the others go first, and then starts again. */
const PATIENCE = 1000;

export class Questions {
  #slots = new Map();
  #running = null;
  #turn = 0;

  /** `order` lists the slots, the most urgent first. */
  constructor(engine, order, onAnswer, onFailure) {
    Object.assign(this, { engine, order, onAnswer, onFailure });
  }

  /** What is asked from now on goes ahead of all that was asked before. */
  newTurn() {
    this.#turn += 1;
  }

  /** Puts a question in a slot, or empties it if there is none. Gives the reply, if it is in. */
  ask(name, rules, question) {
    if (!rules || !question) return void this.#slots.delete(name);
    const key = JSON.stringify(question);
    const slot = this.#slots.get(name);
    if (slot?.rules === rules && slot.key === key) return slot.reply;
    const rank = this.order.indexOf(name);
    this.#slots.set(name, { rules, question, key, rank, turn: this.#turn, isSlow: false });
  }

  hasReply(name) {
    return Boolean(this.#slots.get(name)?.reply);
  }

  /** A request that the user is waiting for, so all else gives way. With no reply, it gives {}. */
  first(question, signal) {
    return new Promise((resolve) => {
      const name = Symbol();
      const settle = (reply = {}) => (this.#slots.delete(name), resolve(reply));
      this.#slots.set(name, { question, settle, rank: 0, turn: Infinity, isSlow: false });
      signal?.addEventListener("abort", () => (settle(), this.proceed()));
      this.proceed();
    });
  }

  /** Starts the most urgent question, and stops any other. */
  proceed() {
    const waiting = this.#waiting();
    if (waiting[0] === this.#running?.slot) return;
    this.#running?.control.abort();
    this.#running = waiting[0] ? { slot: waiting[0], control: new AbortController() } : null;
    if (this.#running) this.#run(this.#running);
  }

  #waiting() {
    const waiting = [...this.#slots.values()].filter((slot) => !slot.reply);
    return waiting.sort((a, b) => a.isSlow - b.isSlow || b.turn - a.turn || a.rank - b.rank);
  }

  async #run({ slot, control: { signal } }) {
    const timer = setTimeout(() => {
      // The others would only have to load the same rules again.
      if (signal.aborted || ["schema", "highlight"].includes(slot.question.method)) return;
      if (slot.settle) return;
      slot.isSlow = true;
      if (this.#waiting().some((other) => !other.isSlow)) this.proceed();
    }, PATIENCE);
    try {
      slot.reply = await this.engine({ ...slot.rules, ...slot.question }, signal);
    } catch (error) {
      if (signal.aborted) return;
      this.#running = null;
      for (const each of this.#slots.values()) each.settle?.();
      return this.onFailure(error);
    } finally {
      clearTimeout(timer);
    }
    if (!signal.aborted) this.#running = null;
    slot.settle?.(slot.reply);
    this.onAnswer();
  }
}
