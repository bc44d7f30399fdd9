// Text that something else has replaced, kept so that it can be got back after the page is closed.

import { timeInWords } from "./figures.js";

const MOST_KEPT = 20;

export class EarlierDrafts {
  /** Those that the browser had no room for. */
  #unkept = [];

  constructor(rulesKey, storage) {
    Object.assign(this, { key: `earlier ${rulesKey}`, storage });
  }

  /** Revisions, each with `why` and `when` it was replaced. The newest is first. */
  get all() {
    return [...this.#unkept, ...this.#kept];
  }

  get isAtRisk() {
    return this.#unkept.length > 0;
  }

  get #kept() {
    return this.storage.get(this.key) ?? [];
  }

  add(revision, why) {
    if (this.all[0]?.text === revision.text) return;
    this.#unkept.unshift({ ...revision, why, when: timeInWords() });
    this.keep();
  }

  /** Stores any that aren't stored yet. */
  keep() {
    if (!this.isAtRisk) return;
    const isNewest = ({ text }, n, all) => all.findIndex((each) => each.text === text) === n;
    if (this.storage.set(this.key, this.all.filter(isNewest).slice(0, MOST_KEPT)))
      this.#unkept = [];
  }

  forget({ text }) {
    const isAnother = (each) => each.text !== text;
    const rest = this.#kept.filter(isAnother);
    this.#unkept = this.#unkept.filter(isAnother);
    this.storage.set(this.key, rest.length > 0 ? rest : null);
  }
}
