// The dialog that turns a pasted table, or a file, into rules. The importer does all the reading.

import { byId, element, fill, offer, prose } from "./dom.js";
import { spaced } from "./figures.js";
import { failure } from "./parts.js";

/** In bytes: more than any limit that the importer is likely to have. */
const LARGEST_FILE = 8_000_000;
const listed = (text) => text.split(";").map((each) => each.trim());
/** How each option's text becomes its value, unless it is that text. */
const READERS = {
  names: listed,
  as_text: listed,
  empty: listed,
  rename: (text) => Object.fromEntries(listed(text).map((each) => each.split(/=(?!.*=)/))),
  number_repeats: () => true,
};

function base64Of(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = reject;
    reader.readAsDataURL(file);
  });
}

export class Importer {
  #dialog = byId("importing");
  #form = this.#dialog.querySelector("form");
  /** The `file` and its `base64`, if the table isn't the text in the dialog. */
  #file = null;
  #control = null;

  /** `onHouseRule` takes text that can only stand as a file of its own, over the open rules. */
  constructor(workspace, ask, view, onHouseRule) {
    Object.assign(this, { workspace, ask, view, onHouseRule });
    this.#form.oninput = ({ target }) => {
      if (target.name === "content") this.#setFile(null);
      if (target.type !== "file") this.#preview();
    };
    this.#form.onsubmit = (event) => event.preventDefault();
    this.#dialog.onclose = () => this.#dialog.open || this.#control?.abort();
    byId("choose-table").onclick = () => byId("chosen-table").click();
    byId("chosen-table").onchange = ({ target }) => target.files[0] && this.take(target.files[0]);
  }

  /** `pasteAsRows` puts pasted cells in the rules as they are, if that turns out to be wanted. */
  open(content = "", pasteAsRows = null) {
    this.#form.reset();
    this.#form.content.value = content;
    this.#setFile(null);
    const kinds = this.view.kinds.map((name) => [`kind ${name}`, `${spaced(name)} entries`]);
    const others = [
      ["new", "a new kind, called"],
      ["lookup", "a lookup table, called"],
    ];
    const guess = kinds.length > 0 ? [["", "entries of whichever kind fits"]] : [];
    offer(this.#form.use, [...guess, ...kinds, ...others], guess.length > 0 ? "" : "new");
    byId("paste-rows").hidden = !pasteAsRows;
    byId("paste-rows").onclick = () => (this.#dialog.close(), pasteAsRows());
    if (!this.#dialog.open) this.#dialog.showModal();
    this.#preview();
  }

  async take(file) {
    if (!this.#dialog.open) this.open();
    const base64 = file.size <= LARGEST_FILE && (await base64Of(file).catch(() => false));
    byId("chosen-table").value = this.#form.content.value = "";
    this.#setFile(base64 === false ? null : { file: file.name, base64 });
    await this.#preview();
    if (base64 === false) this.#say(prose(`\`${file.name}\` is too large, or can't be read.`));
  }

  #setFile(file) {
    this.#file = file;
    this.#form.content.placeholder = file?.file ?? "Paste a table here, with its header.";
  }

  #say(...parts) {
    fill(byId("imported"), parts);
  }

  #options() {
    const { content, use, called, ...others } = Object.fromEntries(new FormData(this.#form));
    const given = Object.entries(others).filter(([, text]) => text.trim());
    const name = called.trim().replaceAll(" ", "_") || (use === "new" ? "item" : "lookup");
    this.#form.called.hidden = !["new", "lookup"].includes(use);
    this.#form.called.placeholder = name;
    return {
      ...(this.#file ?? { content }),
      ...Object.fromEntries(given.map(([key, text]) => [key, READERS[key]?.(text) ?? text])),
      ...({ new: { kind: name }, lookup: { lookup: name } }[use] ?? {
        kind: use.slice(5) || null,
      }),
    };
  }

  async #preview() {
    this.#control?.abort();
    const { signal } = (this.#control = new AbortController());
    const [options, add, { draft }] = [this.#options(), byId("add-table"), this.workspace];
    const { rules, revision } = draft;
    add.disabled = true;
    if (options.content?.trim() === "") return this.#say();
    this.#say(element("p.hint", "Reading it…"));
    const { result, error } = await this.ask({ ...rules, ...options, method: "add_table" }, signal);
    if (signal.aborted) return;
    const [first] = error?.diagnostics ?? [];
    if (first?.code === "unknown-kind") first.hint = "Say which, beside “Take it as”.";
    if (error?.diagnostics.some(({ hint }) => hint?.includes("`--"))) {
      this.#form.querySelector("details").open = true;
    }
    if (error) return this.#say(failure(error, this.view));
    if (!result) {
      const retry = element(
        "button",
        { type: "button", onclick: () => this.#preview() },
        "Try again",
      );
      return this.#say(element("p", "The importer couldn't be reached. ", retry));
    }
    const { text, guesses, joined } = result;
    this.#say(
      element("pre", { tabIndex: 0 }, joined ? text.replace(/^extends .*\n+/, "") : text),
      element(
        "ul.hint",
        guesses.map((guess) => element("li", prose(guess.replace(" See `--kind`.", "")))),
      ),
    );
    add.disabled = false;
    add.textContent = joined ? "Add to the rules" : "Open as a house rule";
    add.onclick = () => {
      draft.catchUp();
      if (draft.revision !== revision) return this.#preview();
      this.#dialog.close();
      if (!joined) return this.onHouseRule(text);
      this.workspace.editor.rewrite(joined);
    };
  }
}
