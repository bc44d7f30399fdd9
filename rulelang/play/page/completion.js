// The list of words that could come next. The interpreter is asked once a word, and the list is
// narrowed here as the rest is typed.

import { byId, element, fill } from "./dom.js";

const MOST_SHOWN = 8;
const WORD = /^[\p{L}\p{N}_]*$/u;
/** Two letters of a name, or the dot after one. */
const WORTH_ASKING = /(?:^|[^\p{L}\p{N}_])[\p{L}_][\p{L}\p{N}_]*(?:[\p{L}\p{N}_]|\.)$/u;
/** In a comment, or in quotes other than those of `extends`. */
const IN_PROSE = /^(?!extends)[^"#]*(?:"[^"]*"[^"#]*)*(?:#.*|"[^"]*)$/;

export class Completion {
  /** What to ask about the text as it is now, if anything. */
  question = null;
  /** The `completions` for the word that starts after the text `context`. */
  #known = null;
  #shown = [];
  /** Enter starts a new line, unless an arrow key has picked a word. */
  #picked = -1;
  #list = byId("completions");

  constructor(editor, onWant) {
    Object.assign(this, { editor, onWant, area: editor.area });
    this.area.addEventListener("input", (event) => this.#typed(event));
    for (const event of ["blur", "pointerdown"]) {
      this.area.addEventListener(event, () => this.close());
    }
    this.area.addEventListener("scroll", () => this.#draw(this.#shown, this.#picked));
    editor.root.addEventListener("keydown", (event) => this.#key(event), true);
    this.#list.onpointerdown = (event) => event.preventDefault(); // the rules keep the focus
  }

  get #before() {
    return this.area.value.slice(0, this.area.selectionEnd);
  }

  close() {
    this.question = this.#known = null;
    this.#draw([]);
  }

  take(reply) {
    const { typed = "", completions = [] } = reply.result ?? {};
    const before = this.#before;
    this.question = null;
    this.#known = { context: before.slice(0, before.length - typed.length), typed, completions };
    this.#narrow();
  }

  #ask() {
    this.question = { method: "complete", at: [...this.#before].length };
  }

  #typed({ inputType, data }) {
    const [before, known] = [this.#before, this.#known];
    const isLetter = inputType === "insertText" && data?.length === 1;
    if (!isLetter && inputType !== "deleteContentBackward") return this.close();
    const rest = known && before.slice(known.context.length + known.typed.length);
    if (known && before.length > known.context.length && WORD.test(rest)) return this.#narrow();
    this.close();
    const line = before.slice(before.lastIndexOf("\n") + 1);
    if (isLetter && WORTH_ASKING.test(line.slice(-100)) && !IN_PROSE.test(line)) this.#ask();
  }

  #narrow() {
    const { context, completions } = this.#known;
    const typed = this.#before.slice(context.length).toLowerCase();
    const fitting = completions.filter(({ label }) => label.replace("`", "").startsWith(typed));
    this.#draw(fitting.some(({ label }) => label !== typed) ? fitting.slice(0, MOST_SHOWN) : []);
  }

  #draw(shown, picked = -1) {
    [this.#shown, this.#picked] = [shown, picked];
    const item = ({ label, detail, description }, n) =>
      element(
        "li",
        {
          id: `completion-${n}`,
          role: "option",
          ariaSelected: String(n === Math.max(picked, 0)),
          onclick: () => this.#accept(label),
        },
        element("code", label),
        element("span", description || detail),
      );
    fill(this.#list, shown.map(item));
    this.#list.hidden = !shown.length;
    if (picked < 0) this.area.removeAttribute("aria-activedescendant");
    else this.area.setAttribute("aria-activedescendant", `completion-${picked}`);
    if (shown.length > 0) this.editor.placeBy(this.#list, this.#known.context.length);
  }

  #accept(label) {
    this.editor.replace(this.#known.context.length, this.area.selectionEnd, label);
    this.close();
  }

  #key(event) {
    const { key, ctrlKey, shiftKey, isComposing } = event;
    const [shown, picked] = [this.#shown, this.#picked];
    if (isComposing) return;
    if (ctrlKey && key === " ") {
      this.#ask();
      this.onWant();
    } else if (shown.length > 0 && (key === "ArrowDown" || key === "ArrowUp")) {
      const next = key === "ArrowDown" ? picked + 1 : Math.max(picked, 0) - 1;
      this.#draw(shown, (next + shown.length) % shown.length);
    } else if (shown.length > 0 && (key === "Tab" ? !shiftKey : key === "Enter" && picked >= 0)) {
      this.#accept(shown[Math.max(picked, 0)].label);
    } else {
      const staysInWord = (key.length === 1 && !ctrlKey) || ["Shift", "Backspace"].includes(key);
      return staysInWord || this.close();
    }
    event.preventDefault();
    event.stopPropagation();
  }
}
