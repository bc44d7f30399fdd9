// The rules being edited: keeping them through a reload, and saving them.

import { byId, dismiss, element, notify } from "./dom.js";

export class Draft {
  /** The rules as they were opened or last saved, with their `name` and, on disk, `version`. */
  original = null;
  /** The version on disk that the edits were made to. */
  #basis = null;
  #isKept = true;
  #isSaving = false;

  /** `onFollow` is told when the text is changed from elsewhere. */
  constructor(editor, storage, onFollow) {
    Object.assign(this, { editor, storage, onFollow });
    // Two tabs on the same rules share one draft, so neither overwrites the other's.
    storage.watch((key) => key === this.#key && this.#followOtherTab());
    addEventListener("focus", () => this.lookAtDisk());
    addEventListener("beforeunload", (event) => this.isAtRisk && event.preventDefault());
    byId("revert").onclick = () => this.#revert();
  }

  get #key() {
    return `draft ${this.original?.key}`;
  }

  get isEdited() {
    return this.original !== null && this.editor.text !== this.original.text;
  }

  /** Whether leaving now would lose something. */
  get isAtRisk() {
    return this.isEdited && !this.#isKept;
  }

  open(original) {
    this.original = original;
    const kept = this.storage.get(this.#key);
    this.#basis = kept ? kept.basis : original.version;
    this.#isKept = true;
    this.editor.open(kept?.text ?? original.text ?? "");
    dismiss("disk");
    this.#show();
    this.lookAtDisk();
  }

  keep() {
    if (!this.isEdited) this.#basis = this.original.version;
    const { href, name } = this.original;
    const when = new Date().toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const draft = { text: this.editor.text, basis: this.#basis, href, name, when };
    const wasKept = this.#isKept;
    this.#isKept = this.storage.set(this.#key, this.isEdited ? draft : null);
    if (this.#isKept) dismiss("storage");
    else if (wasKept) {
      notify("storage", "This browser won't keep your draft, so save it before you leave.", {
        Download: () => this.download(),
      });
    }
    this.#show();
  }

  async save() {
    if (!this.original.isOnDisk) return this.download();
    if (this.#isSaving) return;
    const [original, text] = [this.original, this.editor.text];
    const headers = { "If-Match": this.#basis ?? "" };
    this.#isSaving = true;
    try {
      const response = await fetch("file", { method: "PUT", headers, body: text });
      if (!response.ok && response.status !== 412) throw new Error(await response.text());
      Object.assign(original, { text }, await response.json());
      if (original !== this.original) return;
      if (!response.ok) return this.#reportConflict();
      this.#basis = original.version;
      dismiss("disk");
      this.keep();
      if (!this.isEdited) byId("edited").textContent = "Saved";
    } catch (error) {
      const why = error instanceof TypeError ? "The workbench has stopped." : error.message;
      notify("disk", `\`${original.name}\` wasn't saved. ${why}`, {
        Download: () => this.download(),
      });
    } finally {
      this.#isSaving = false;
    }
  }

  download() {
    const href = URL.createObjectURL(new Blob([this.editor.text]));
    // A link names its own rules, but doesn't get to choose what sort of file they become.
    const download = `${this.original.name.replace(/\.rules$/, "")}.rules`;
    element("a", { href, download }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  /** Follows a change that another program made, unless there are edits here too. */
  async lookAtDisk() {
    const original = this.original;
    if (!original?.isOnDisk) return;
    const known = original.version;
    const response = await fetch("file").catch(() => null);
    const now = response?.ok && (await response.json());
    if (!now || original !== this.original || original.version !== known || this.#isSaving) return;
    const wasEdited = this.isEdited;
    Object.assign(original, now);
    if (!wasEdited && now.text !== null && this.isEdited) this.editor.follow(now.text);
    if (this.isEdited && now.text !== null && now.version !== this.#basis) this.#reportConflict();
    this.keep();
    this.onFollow();
  }

  #reportConflict() {
    const { name, version } = this.original;
    this.#show();
    notify("disk", `\`${name}\` has changed on disk, so your edits aren't saved over it.`, {
      "Download mine": () => this.download(),
      "Load the one on disk": () => this.#revert(),
      "Save mine over it": () => ((this.#basis = version), this.save()),
    });
  }

  #revert() {
    dismiss("disk");
    this.editor.rewrite(this.original.text ?? "");
    this.keep();
    byId("edited").textContent = "Ctrl+Z brings your edits back";
  }

  async #followOtherTab() {
    if (this.isAtRisk) return;
    const kept = this.storage.get(this.#key);
    this.#basis = kept ? kept.basis : this.original.version;
    this.editor.follow(kept?.text ?? this.original.text ?? "");
    this.#show();
    this.onFollow();
    if (!kept) this.lookAtDisk();
  }

  #show() {
    const { name, isOnDisk } = this.original;
    const state = isOnDisk ? "Not saved" : "Edited";
    const kept = this.#isKept ? " · kept in this browser" : "";
    const words = this.isEdited ? state + kept : "Change a number, and watch the odds move.";
    if (byId("edited").textContent !== words) byId("edited").textContent = words;
    byId("name").textContent = name;
    byId("revert").hidden = !this.isEdited;
    byId("save").textContent = isOnDisk ? "Save" : "Download";
    document.title = `${this.isEdited ? "• " : ""}${name} – rulelang`;
  }
}
