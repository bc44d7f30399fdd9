// The drafts that this tab has opened, and the editor, bar and notices that show the current one.

import { lookAtDisk, saveToDisk } from "./disk.js";
import { byId, dismiss, download, element, fill, notify, write } from "./dom.js";
import { Draft } from "./draft.js";
import { Editor } from "./editor.js";
import { counted, stemOf } from "./figures.js";
import { markThisPort, pointToOtherPorts } from "./ports.js";

export class Workspace {
  draft = null;
  #drafts = new Map();
  /** What each notice was last raised for, so that one that is dismissed stays so. */
  #raised = new Map();

  /**
   * `onChange` is told whenever the current rules may have changed, `onTable` of a table that is
   * pasted, and `onFailure` when the server doesn't know this page.
   */
  constructor(storage, { onChange, onTable, onFailure }) {
    Object.assign(this, { storage, onChange, onFailure });
    this.editor = new Editor(byId("editor"), {
      beforeEdit: () => this.draft?.catchUp(),
      edit: (text, joins) => this.draft.edit({ text }, joins),
      undo: () => (dismiss("upgrade"), this.draft?.undo()),
      redo: () => this.draft?.redo(),
      table: onTable,
    });
    storage.watch((key) => {
      for (const draft of this.#drafts.values()) {
        if (key === null || key === draft.key) draft.catchUp();
      }
      if (key === this.draft?.earlier.key) this.#showBar();
    });
    for (const event of ["focus", "pageshow"]) addEventListener(event, () => this.#refresh());
    addEventListener("beforeunload", (event) => {
      if ([...this.#drafts.values()].some((draft) => draft.isAtRisk)) event.preventDefault();
    });
    byId("earlier").addEventListener("beforetoggle", () => this.#listEarlier());
  }

  open(original) {
    const changed = (draft) => {
      if (original.isOnDisk) markThisPort(original, draft.isEdited && draft.isKept);
      if (draft === this.draft) this.#show();
    };
    if (!this.#drafts.has(original.key)) {
      this.#drafts.set(original.key, new Draft(original, this.storage, changed));
    }
    this.draft = this.#drafts.get(original.key);
    if (original.isOwn) Object.assign(this.draft.original, original);
    for (const topic of ["outdated", "trouble", "port", "save", "upgrade"]) dismiss(topic);
    for (const topic of ["outdated", "trouble"]) this.#raised.delete(topic);
    byId("earlier").hidePopover();
    this.editor.open(this.draft.revision.text);
    this.#show();
    this.#refresh();
    if (original.isOnDisk) pointToOtherPorts(original);
  }

  /** Takes what has been stored for any of the drafts from outside them. */
  catchUp() {
    for (const draft of this.#drafts.values()) draft.catchUp();
    this.#showBar();
  }

  /** `version` is one on disk that the user has chosen to overwrite. */
  async save(version) {
    const { draft } = this;
    if (!draft) return;
    if (!draft.original.isOnDisk) return this.download();
    const { name } = draft.original;
    try {
      const isSaved = await saveToDisk(draft, version);
      dismiss("save");
      if (isSaved && !draft.isEdited) draft.remark = "Saved";
      if (draft === this.draft) this.#raised.delete("outdated");
      else if (draft.isOutdated) throw new Error("It has changed on disk.");
      this.#showBar();
    } catch (error) {
      notify("save", `\`${name}\` wasn't saved. ${error.message}`, {
        Download: () => this.download(draft),
      });
    }
  }

  download({ rules: { name, text } } = this.draft) {
    // A link names its own rules, but doesn't get to choose what sort of file they become.
    download(`${stemOf(name)}.rules`, text);
  }

  revert() {
    dismiss("upgrade");
    this.draft.revert();
    this.draft.remark = "Ctrl+Z brings your edits back";
    this.#showBar();
    this.editor.focus();
  }

  /** A tab that was asleep, or in the back button's cache, has heard of nothing since. */
  async #refresh() {
    this.draft?.catchUp();
    if (!this.draft?.original.isOnDisk) return;
    if ((await lookAtDisk(this.draft)) === 404) this.onFailure({ cause: 404 });
  }

  #show() {
    this.editor.show(this.draft.revision.text);
    this.#showBar();
    this.onChange();
  }

  #showBar() {
    const { original, isEdited, isKept, isOutdated, isAtRisk, remark, earlier } = this.draft;
    const { name, isOnDisk, version, text, trouble } = original;
    const state = (isOnDisk ? "Not saved" : "Edited") + (isKept ? " · kept in this browser" : "");
    const words = isEdited ? state : remark || "Try changing a number.";
    write(byId("edited"), words);
    write(byId("name"), name);
    byId("revert").hidden = !isEdited || text === null;
    byId("earlier-button").hidden = !earlier.all.length;
    write(byId("save"), isOnDisk ? "Save" : "Download");
    document.title = `${isEdited ? "• " : ""}${name} – rulelang`;
    this.#raise("outdated", isOutdated && version, () =>
      isOnDisk ? this.#conflict() : this.#newerVersion(),
    );
    this.#raise("trouble", text === null && trouble, () => [
      `\`${name}\` can't be read from disk. ${trouble} Your text is kept here.`,
      { Download: () => this.download() },
    ]);
    this.#raise("storage", isAtRisk && `${isEdited} ${original.key}`, () => [
      isEdited
        ? "This browser won't keep your draft, so save it before you leave."
        : "This browser won't keep your earlier drafts once you leave.",
      isEdited ? { Download: () => this.download() } : {},
    ]);
  }

  /** Shows a notice for as long as there is a `cause`. */
  #raise(topic, cause, notice) {
    if (!cause) dismiss(topic);
    else if (cause !== this.#raised.get(topic)) notify(topic, ...notice());
    this.#raised.set(topic, cause);
  }

  #conflict() {
    const { original, earlier } = this.draft;
    const { name, text, version } = original;
    const overwrite = () => {
      earlier.add({ text, basis: version }, "On disk before you saved over it");
      this.save(version);
    };
    return [
      `\`${name}\` has changed on disk, so your edits aren't saved over it.`,
      {
        "Download mine": () => (this.download(), this.#raised.clear(), this.#showBar()),
        "Load the one on disk": () => this.revert(),
        "Save mine over it": overwrite,
      },
    ];
  }

  #newerVersion() {
    return [
      `This is your own draft, made from an earlier version of \`${this.draft.original.name}\`.`,
      { "Load the new version": () => this.revert(), "Keep my draft": () => this.draft.rebase() },
    ];
  }

  #listEarlier() {
    const { draft } = this;
    const restore = (revision) => {
      byId("earlier").hidePopover();
      draft.replace(revision, "Before an earlier draft was restored");
      this.editor.focus();
    };
    const forget = (revision) => {
      draft.earlier.forget(revision);
      this.#showBar();
      if (draft.earlier.all.length > 0) this.#listEarlier();
      else byId("earlier").hidePopover();
    };
    const item = (revision) =>
      element(
        "li",
        element(
          "p",
          revision.why,
          element(
            "small",
            `${revision.when}, ${counted(revision.text.split("\n").length, "line")}`,
          ),
        ),
        element("button", { onclick: () => restore(revision) }, "Restore"),
        element("button.quiet", { onclick: () => forget(revision) }, "Forget"),
      );
    fill(byId("earlier").querySelector("ul"), draft.earlier.all.map(item));
  }
}
