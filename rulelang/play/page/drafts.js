// The list of every draft in this browser, and the ways to start, rename and delete one.

import { byId, element, fill, notify } from "./dom.js";
import { timeAfter } from "./draft.js";
import { stemOf } from "./figures.js";
import { LINK_START, fragmentFor } from "./links.js";
import { askName, keepOwn, ownKeys, ownRules } from "./owned.js";

export class Drafts {
  /** `ask` puts a request to the interpreter, and `go` opens an address. */
  constructor({ storage, library, workspace, view, ask, go }) {
    Object.assign(this, { storage, library, workspace, view, ask, go });
    byId("drafts").addEventListener("beforetoggle", () => this.#list());
  }

  get #ownNames() {
    return ownKeys(this.storage).map((key) => this.storage.get(key)?.name);
  }

  /** The open rules, as a new file would extend them. */
  async #asBase() {
    const { rules, original, isEdited } = this.workspace.draft;
    if (original.isBundled && !isEdited) return { target: stemOf(rules.name), own: {}, bases: {} };
    const own = rules.bases ?? (await this.ask({ ...rules, method: "bases" })).result?.bases;
    const over = original.isOwn ? { key: original.key, path: rules.name } : null;
    return { target: `./${rules.name}`, own, bases: { ...own, [rules.name]: rules.text }, over };
  }

  async #keep(record) {
    await this.go(keepOwn(this.storage, record)?.href ?? (await fragmentFor(record)));
  }

  #freeTitle(stem) {
    const names = this.#ownNames;
    const titles = [stem, ...names.map((_, n) => `${stem} ${n + 2}`)];
    return titles.find((title) => !names.includes(`${title}.rules`));
  }

  start() {
    const { rules } = this.workspace.draft;
    const [title, taken] = [this.#freeTitle("My rules"), [...this.#ownNames, rules.name]];
    const about = { heading: "New rules", verb: "Create", title, base: rules.name, taken };
    askName({ ...about, view: this.view }, async ({ title, name, start }) => {
      const base = start !== "starter" && (await this.#asBase());
      const { over, ...from } = {
        starter: { bases: {} },
        copy: { text: rules.text, bases: base.own },
        house: { extends: base.target, bases: base.bases, over: base.over },
      }[start];
      const { result, error } = await this.ask({ ...from, name, title, method: "begin" });
      if (result) await this.#keep({ name, text: result.text, bases: from.bases, over });
      return error;
    });
  }

  /** `text` already extends the open rules. */
  async startHouseRule(text) {
    const { rules } = this.workspace.draft;
    const { bases, over } = await this.#asBase();
    const name = `${this.#freeTitle(`${stemOf(rules.name)} with a table`)}.rules`;
    await this.#keep({ name, text, bases: { [rules.name]: rules.text, ...bases }, over });
  }

  /** Renames the open rules: their file, and their title. */
  rename() {
    const { draft } = this.workspace;
    const { key, name: old } = draft.original;
    const others = this.#ownNames.filter((name) => name !== old);
    const taken = [...others, ...Object.keys(draft.rules.bases)];
    const about = { heading: `Rename ${old}`, verb: "Rename", title: stemOf(old), taken };
    askName({ ...about, view: this.view }, async ({ title, name }) => {
      const { revision } = draft;
      const { result, error } = await this.ask({ text: revision.text, title, method: "begin" });
      if (!result) return error;
      draft.catchUp();
      const text = draft.revision === revision ? result.text : draft.revision.text;
      if (!draft.original.isOwn) return this.#adopt(draft, { ...draft.rules, name, text });
      this.storage.set(key, { ...this.storage.get(key), name });
      draft.original.name = name;
      draft.edit({ text });
      this.library.show(draft.original);
    });
  }

  /** Makes a draft of a system or a link into one's own rules, with its inputs and earlier drafts. */
  async #adopt({ original, earlier }, record) {
    const { storage } = this;
    const own = keepOwn(storage, record);
    if (!own) return this.go(await fragmentFor(record));
    const revisions = earlier.all.map((revision) => ({ ...revision, basis: own.version }));
    const settings = storage.get(`settings ${original.key}`) ?? original.settings ?? {};
    storage.set(`settings ${own.key}`, settings);
    const isWhole = storage.set(`earlier ${own.key}`, revisions);
    await this.go(own.href);
    if (isWhole) this.#remove(original.key);
  }

  async #delete({ key, name }) {
    const { original } = this.workspace.draft;
    if (original.key === key && original.isOwn) await this.go(this.library.start.href);
    const restore = this.#remove(key);
    const undo = () => (restore(), original.key === key && this.go(original.href));
    notify("deleted", `Your draft of \`${name}\` is deleted.`, { Undo: undo });
    byId("drafts").hidePopover();
  }

  /** Gives a function that undoes it. A newer record with no text tells other tabs. */
  #remove(key) {
    const { storage, workspace } = this;
    const keys = [key, `earlier ${key}`, `settings ${key}`];
    const [kept, draft] = [keys.map((each) => storage.get(each)), storage.get(`draft ${key}`)];
    const store = (values, record) => {
      keys.forEach((each, n) => storage.set(each, values[n] ?? null));
      const stamp = timeAfter(storage.get(`draft ${key}`)?.stamp ?? 0);
      storage.set(`draft ${key}`, { ...record, stamp });
      workspace.catchUp();
    };
    store([], { source: this.library.withKey(key) && draft?.source, saved: draft?.saved });
    return () => store(kept, draft);
  }

  /** A draft of a file that this page doesn't offer opens as a copy. */
  #all() {
    const { storage, library } = this;
    const edited = storage.keys().filter((key) => key.startsWith("draft "));
    const keys = new Set([...ownKeys(storage), ...edited.map((key) => key.slice(6))]);
    const described = (key) => {
      const { href, name, when, text, source, stamp = 0 } = storage.get(`draft ${key}`) ?? {};
      const own = key.startsWith("own ") && ownRules(storage, key);
      const isLink = href?.startsWith(LINK_START);
      if (!(own || isLink || typeof text === "string")) return [];
      const home = own || library.withKey(key) || (isLink && { href, name });
      const address = () => home?.href ?? fragmentFor({ name, text, bases: source?.bases });
      const about = own ? "Your own" : isLink ? "From a link or a file" : "Your edits";
      const canRename = home && !home.isOnDisk;
      return { key, name: home?.name ?? name, address, about, when, stamp, canRename };
    };
    return [...keys].flatMap(described).sort((a, b) => b.stamp - a.stamp);
  }

  #list() {
    const open = async ({ address }) => {
      byId("drafts").hidePopover();
      await this.go(await address());
    };
    const item = (each) => {
      const onclick = (event) => (event.preventDefault(), open(each));
      const button = (label, act) =>
        element("button.quiet", { onclick: act, ariaLabel: `${label} ${each.name}` }, label);
      return element(
        "li",
        element(
          "p",
          element("a", { href: "#", onclick }, each.name),
          element("small", [each.about, each.when].filter(Boolean).join(", ")),
        ),
        each.canRename && button("Rename", () => open(each).then(() => this.rename())),
        button("Delete", () => this.#delete(each)),
      );
    };
    const all = this.#all();
    const none = element("li.hint", "Nothing yet. Edit any rules, or press New.");
    fill(byId("drafts").querySelector("ul"), all.length > 0 ? all.map(item) : none);
  }
}
