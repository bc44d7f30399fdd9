// The edits to one set of rules, which the browser keeps and every tab shares.
//
// The stored record has two clocks, so that older news never replaces newer. `stamp` is when
// someone last edited the text, and `source.readAt` is when the original was last read. A tab that
// only saves, or looks at the disk, leaves `stamp` as it is, so it never changes another's edits.

import { EarlierDrafts } from "./earlier.js";
import { timeInWords } from "./figures.js";
import { History } from "./history.js";

const SAVES_RECALLED = 10;

/** The time now, or just after `time` if the computer's clock has been put back. */
export const timeAfter = (time) => Math.max(Date.now(), time + 1);

const isSame = (a, b) => a.text === b.text && JSON.stringify(a.bases) === JSON.stringify(b.bases);

const editsIn = (kept) =>
  typeof kept?.text === "string" ? { text: kept.text, basis: kept.basis, bases: kept.bases } : null;

const uneditedOf = ({ text, version }) => ({ text: text ?? "", basis: version });

export class Draft {
  isKept = true;
  /** A few words on what was just done, until the text next changes. */
  remark = "";
  #history;
  #stamp = 0;
  /** This draft's last save, from any tab: the `version` made, those it is `over`, and when. */
  #saved = { at: 0 };

  /** `original` is the rules as they were sent, published or last seen on disk. */
  constructor(original, storage, onChange) {
    Object.assign(this, { original, storage, onChange });
    this.key = `draft ${original.key}`;
    this.earlier = new EarlierDrafts(original.key, storage);
    const kept = storage.get(this.key);
    this.#stamp = kept?.stamp ?? 0;
    // Of a file that can't be read, the text that was last seen is all that is left.
    const lastSeen = original.text === null && kept?.source;
    this.#history = new History(editsIn(kept) ?? uneditedOf(lastSeen || original));
    this.#saved = kept?.saved ?? this.#saved;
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
    return uneditedOf(this.original);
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
    this.#act(() => this.#history.rebase([this.revision.basis], this.original.version));
  }

  setAside(why) {
    if (this.isEdited) this.earlier.add(this.revision, why);
  }

  /** Takes the file's `text` and `version` as of `readAt`. `over` is the basis of our own save. */
  read({ over, ...source }) {
    this.catchUp();
    const isNews = over !== undefined || source.version !== this.original.version;
    if (over !== undefined) {
      const earlier = over === this.#saved.version ? this.#saved.over.slice(-SAVES_RECALLED) : [];
      this.#saved = { version: source.version, over: [...earlier, over], at: source.readAt };
    }
    this.#learn(source);
    this.original.trouble = source.trouble;
    this.#settle();
    if (isNews) this.#keep();
    this.onChange(this);
  }

  /** Takes what other tabs have done. It comes before anything that this one does. */
  catchUp() {
    const kept = this.storage.get(this.key);
    const state = () => [this.revision, this.revision.basis, this.original.version, this.isKept];
    const before = state();
    const isBehind = this.#knowsMoreThan(kept);
    if (kept?.saved?.at > this.#saved.at) this.#saved = kept.saved;
    if (kept?.source) this.#learn(kept.source);
    // Release 0.1.0 stored no stamp, and one of its tabs may still be open.
    if (kept && (kept.stamp === undefined ? this.isKept : kept.stamp > this.#stamp)) {
      if (!this.isKept) this.setAside("Before another tab's edit");
      this.#follow(editsIn(kept) ?? uneditedOf(kept.source ?? this.original));
      this.#stamp = kept.stamp ?? this.#stamp;
      this.isKept = true;
    }
    this.#settle();
    if (isBehind) this.#keep();
    if (state().some((each, n) => each !== before[n])) this.onChange(this);
  }

  /** Even a file with no edits is kept, since a tab from before a restart can't read the disk. */
  #knowsMoreThan(kept) {
    const { version, readAt, isOnDisk } = this.original;
    if (!kept) return this.isEdited || isOnDisk;
    const hasOlderSource = kept.source?.readAt < readAt && kept.source.version !== version;
    return hasOlderSource || kept.stamp < this.#stamp || kept.saved?.at < this.#saved.at;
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

  #learn({ text, version, bases = this.original.bases, readAt }) {
    if (readAt <= this.original.readAt) return;
    const [wasEdited, known] = [this.isEdited, this.original.version];
    Object.assign(this.original, { text, version, bases, readAt });
    if (version === known || version === this.#saved.version) return;
    if (known === this.#saved.version) this.#saved = { at: this.#saved.at };
    if (!wasEdited && text !== null) this.#follow(this.#unedited);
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
    const { version } = this.original;
    if (version && version === this.#saved.version) this.#history.rebase(this.#saved.over, version);
    if (!this.isEdited) this.revision.basis = version;
  }

  #spareKeys() {
    const isSpare = (key) => key.startsWith("draft ") && !this.storage.get(key)?.href;
    return this.storage.keys().filter(isSpare);
  }

  /** A record without `text` says that there are no edits. A missing one says nothing. */
  #keep() {
    const { href, name, text, version, bases, readAt, isLink } = this.original;
    const record = {
      stamp: this.#stamp,
      saved: this.#saved,
      source: isLink ? undefined : { text, version, bases, readAt },
      ...(this.isEdited && this.revision),
      ...((this.isEdited || this.earlier.all.length > 0) && { href, name, when: timeInWords() }),
    };
    this.isKept = this.storage.set(this.key, record);
    if (!this.isKept) {
      // With no edits, older ones mustn't come back. With edits, records that have none make room.
      for (const key of this.isEdited ? this.#spareKeys() : [this.key]) this.storage.set(key, null);
      this.isKept = this.storage.set(this.key, record);
    }
    this.earlier.keep();
  }
}
