// Undo and redo for one set of rules. A browser's own history belongs to the whole page, and holds
// only text, so it can't know which rules, or which version of a file, that text came from.

const MOST_STEPS = 1000;
const MOST_CHARACTERS = 50_000_000;

/**
 * Each step is a revision: a `text`, the `basis` (the version of the original that it was made
 * from), and `bases` if the files that it extends were changed too.
 */
export class History {
  #past = [];
  #future = [];

  constructor(revision) {
    this.present = revision;
  }

  /** If it `joins` the last step, the two are undone together. */
  record(revision, joins = false) {
    if (!joins) this.#past.push(this.present);
    const room = Math.min(MOST_STEPS, Math.ceil(MOST_CHARACTERS / (this.present.text.length + 1)));
    this.#past = this.#past.slice(-room);
    this.#future = [];
    this.present = revision;
  }

  undo() {
    this.#move(this.#past, this.#future);
  }

  redo() {
    this.#move(this.#future, this.#past);
  }

  /** Whatever was made from one of some versions now counts as made from another. */
  rebase(from, to) {
    for (const revision of [...this.#past, this.present, ...this.#future]) {
      if (from.includes(revision.basis)) revision.basis = to;
    }
  }

  #move(from, to) {
    if (!from.length) return;
    to.push(this.present);
    this.present = from.pop();
  }
}
