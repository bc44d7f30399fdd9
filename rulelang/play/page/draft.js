// The edits to one set of rules, which the browser keeps and every tab shares.
//
// The stored record has two clocks, so that older news never replaces newer. `stamp` is when
// someone last edited the text, and `source.readAt` is when the original was last read. A tab that
// only saves, or looks at the disk, leaves `stamp` as it is.

import { EarlierDrafts, timeInWords } from "./earlier.js";
import { History } from "./history.js";

/** The time now, or just after `time` if the computer's clock has been put back. */
export const timeAfter = (time) => Math.max(Date.now(), time + 1);

const isSame = (a, b) => a.text === b.text && JSON.stringify(a.bases) === JSON.stringify(b.bases);

export class Draft {
  isKept = true;
  /** A few words on what was just done, until the text next changes. */
  remark = "";
  #history;
  #stamp = 0;

  /** `original` is the rules as they were sent, published or last seen on disk. */
  constructor(original, storage, onChange) {
    Object.assign(this, { original, storage, onChange });
    this.key = `draft ${original.key}`;
    this.earlier = new EarlierDrafts(original.key, storage);
    const kept = storage.get(this.key);
    this.#stamp = kept?.stamp ?? 0;
    this.#history = new History(this.#revisionIn(kept));
    this.#settle();
  }

  get revision() {
    return this.#history.present;
  }

  /** The `text`, `name` and `bases` of a request. */
  get rules() {
    const { text, bases } = this.revision;
    return { text, name: this.original.name, bases: bases ?? this.original.bases };
  }

  get isEdited() {
    return !isSame(this.revision, this.#unedited);
  }

  /** Whether the original has changed since these edits were begun. */
  get isOutdated() {
    const { text, version } = this.original;
    return this.isEdited && text !== null && this.revision.basis !== version;
  }

  /** Whether leaving now would lose something. */
  get isAtRisk() {
    return (this.isEdited && !this.isKept) || this.earlier.isAtRisk;
  }

  get #unedited() {
    return { text: this.original.text ?? "", basis: this.original.version };
  }

  /** `changes` has a new `text`, and perhaps new `bases`. */
  edit(changes, joins = false) {
    this.#act(() => this.#history.record({ ...this.revision, ...changes }, joins));
  }

  undo() {
    this.#act(() => this.#history.undo());
  }

  redo() {
    this.#act(() => this.#history.redo());
  }

  /** Puts another revision in place of the whole text. `why` labels the edits that it displaces. */
  replace({ text, basis, bases }, why) {
    this.#act(() => {
      this.setAside(why);
      this.#history.record({ text, basis, bases });
    });
  }

  revert() {
    this.catchUp();
    this.replace(this.#unedited, "Before Revert");
  }

  /** Keeps the edits, as though they had been made to the original as it is now. */
  rebase() {
    this.#act(() => this.#history.rebase(this.revision.basis, this.original.version));
  }

  setAside(why) {
    if (this.isEdited) this.earlier.add(this.revision, why);
  }

  /** Takes the file's `text` and `version` as of `readAt`. `over` is the basis of our own save. */
  read(source) {
    this.catchUp();
    const before = [this.original.version, this.revision.basis];
    this.#learn(source);
    this.#settle();
    if (this.original.version !== before[0] || this.revision.basis !== before[1]) this.#keep();
    this.onChange(this);
  }

  /** Takes what other tabs have done. It comes before anything that this one does. */
  catchUp() {
    const kept = this.storage.get(this.key);
    const state = () => [this.revision, this.revision.basis, this.original.version, this.isKept];
    const before = state();
    if (kept?.source) this.#learn(kept.source);
    if (!kept || kept.stamp < this.#stamp) {
      if (kept || this.isEdited) this.#keep();
    } else if (this.isKept || kept.stamp > this.#stamp) {
      if (!this.isKept) this.setAside("Before another tab's edit");
      this.#follow(this.#revisionIn(kept));
      this.#stamp = kept.stamp ?? this.#stamp;
      this.isKept = true;
    }
    this.#settle();
    if (state().some((each, n) => each !== before[n])) this.onChange(this);
  }

  #act(change) {
    this.catchUp();
    const before = this.revision;
    const wasEdited = this.isEdited;
    change();
    // The history doesn't outlast the page, so a slip after Ctrl+A mustn't depend on it.
    if (wasEdited && this.revision.text.length < before.text.length / 2) {
      this.earlier.add(before, "Before most of it was deleted");
    }
    this.remark = "";
    this.#stamp = timeAfter(this.#stamp);
    this.#settle();
    this.#keep();
    this.onChange(this);
  }

  #learn({ text, version, bases = this.original.bases, readAt, over }) {
    if (readAt <= this.original.readAt) return;
    const [wasEdited, known] = [this.isEdited, this.original.version];
    Object.assign(this.original, { text, version, bases, readAt });
    if (version === known && over === undefined) return;
    this.original.over = over;
    if (over !== undefined) this.#history.rebase(over, version);
    else if (!wasEdited && text !== null) this.#follow(this.#unedited);
  }

  #follow(revision) {
    if (isSame(revision, this.revision)) {
      this.revision.basis = revision.basis;
    } else {
      this.#history.record(revision);
      this.remark = "";
    }
  }

  #settle() {
    const { version, over } = this.original;
    const isSavedSince = over !== undefined && this.revision.basis === over;
    if (!this.isEdited || isSavedSince) this.revision.basis = version;
  }

  #revisionIn(kept) {
    if (typeof kept?.text !== "string") return this.#unedited;
    return { text: kept.text, basis: kept.basis, bases: kept.bases };
  }

  /** A record without `text` says that there are no edits. A missing one says nothing. */
  #keep() {
    const { href, name, text, version, bases, readAt, over, isLink } = this.original;
    const record = {
      stamp: this.#stamp,
      source: isLink ? undefined : { text, version, bases, readAt, over },
      ...(this.isEdited && this.revision),
      ...((this.isEdited || this.earlier.all.length > 0) && { href, name, when: timeInWords() }),
    };
    this.isKept = this.storage.set(this.key, record);
    // Edits that have since been saved or reverted mustn't come back with the next reload.
    if (!this.isKept && !this.isEdited) this.storage.set(this.key, null);
    this.earlier.keep();
  }
}
