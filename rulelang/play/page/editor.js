// A plain textarea, so that selection, input methods and screen readers are the browser's own.
// Its text is transparent, and the lines in view are painted in colour beneath it.

import { element, redraw, shortcutLetter } from "./dom.js";
import { Lines, sharedEnds, unitsIn } from "./lines.js";
import { fitUnder, pipeRows, spreadsheetRows } from "./spreadsheet.js";

const INDENT = "  ";
const LONGEST_PAINTED = 2000;
const HISTORY_INPUTS = { historyUndo: "undo", historyRedo: "redo" };
/** A run of one of these, with no move of the caret between, is undone in one step. */
const TYPING = /^(insertText|insertCompositionText|deleteContent(Back|For)ward)$/;
const indentOf = (line) => line.match(/^[ \t]*/)[0];
const opensBlock = (line) => /^[^#]*:\s*(#.*)?$/.test(line);

export class Editor {
  lines = new Lines();
  #tabLeaves = true;
  #frame = null;
  /** The last edit's `inputType`, and where it left the `caret`. */
  #last = null;
  #joins = false;
  #isReplacing = false;
  #shown = "";
  #height = 0;

  /**
   * `owner` has the text and its history: it is told `beforeEdit`, `edit`, `undo` and `redo`.
   * It is offered any whole `table` that is pasted.
   */
  constructor(root, owner) {
    this.root = root;
    this.owner = owner;
    this.area = root.querySelector("textarea");
    this.painted = root.querySelector(".painted");
    this.gutter = root.querySelector(".gutter > div");
    this.area.onbeforeinput = (event) => this.#beforeInput(event);
    this.area.oninput = (event) => this.#input(event);
    this.area.onscroll = this.area.onselectionchange = () => this.paint();
    this.area.onkeydown = (event) => this.#key(event);
    this.area.onpaste = (event) => this.#paste(event);
    // Someone who is only tabbing through the page isn't stopped here.
    this.area.onblur = () => (this.#tabLeaves = true);
    this.area.onclick = () => (this.#tabLeaves = false);
    new ResizeObserver(() => this.#resized()).observe(root);
  }

  get text() {
    return this.area.value;
  }

  /** Shows other rules. */
  open(text) {
    this.lines = new Lines();
    this.area.readOnly = false;
    this.area.value = text;
    this.#last = null;
    this.#update();
    this.area.setSelectionRange(0, 0);
    this.area.scrollTo(0, 0);
  }

  /** Takes a change that wasn't typed here. The caret stays by the same words. */
  show(text) {
    const old = this.text;
    if (text === old) return;
    const [head, tail] = sharedEnds(old, text);
    const moved = (at) => (at <= head ? at : text.length - Math.min(tail, old.length - at));
    const { selectionStart, selectionEnd, scrollTop, scrollLeft } = this.area;
    this.area.value = text;
    this.area.setSelectionRange(moved(selectionStart), moved(selectionEnd));
    this.area.scrollTo(scrollLeft, scrollTop);
    this.#last = null;
    this.#update();
  }

  focus() {
    this.area.focus();
  }

  #offsetOf(line, column) {
    const all = this.lines.all;
    if (line > all.length) return this.text.length;
    const start = all.slice(0, line - 1).reduce((sum, each) => sum + each.text.length + 1, 0);
    return start + unitsIn(all[line - 1].text, column - 1);
  }

  #lineAt(at) {
    return this.text.slice(0, at).split("\n").length;
  }

  #topOf(at) {
    return (this.#lineAt(at) - 1) * this.#lineHeight;
  }

  /** Makes a fix's edits, as one step that can be undone. */
  apply(edits) {
    const placed = edits.map(({ line, column, end_line, end_column, text }) => ({
      start: this.#offsetOf(line, column),
      end: this.#offsetOf(end_line, end_column),
      text,
    }));
    placed.sort((a, b) => a.start - b.start || a.end - b.end);
    const put = (whole, { start, end, text }) => whole.slice(0, start) + text + whole.slice(end);
    this.rewrite(placed.reduceRight(put, this.text));
  }

  /** Takes a new text as one step that can be undone, and goes to the end of what changed. */
  rewrite(text) {
    const caret = text.length - sharedEnds(this.text, text)[1];
    this.owner.edit(text, false);
    this.area.setSelectionRange(caret, caret);
    this.area.focus();
    this.#reveal(caret);
  }

  /** Puts a box under the text at an offset, or over it where there is no room. */
  placeBy(box, at) {
    const { scrollTop, scrollLeft, clientHeight, clientWidth } = this.area;
    const line = this.text.slice(this.#lineAround(at)[0], at);
    const top = this.#topOf(at) - scrollTop + parseFloat(getComputedStyle(this.area).paddingTop);
    const below = top + this.#lineHeight;
    const fits = below + box.offsetHeight <= clientHeight || top < clientHeight / 2;
    box.style.top = `${fits ? below : top - box.offsetHeight}px`;
    const furthest = Math.max(0, clientWidth - box.offsetWidth);
    box.style.left = `clamp(0px, ${line.length}ch - ${scrollLeft}px, ${furthest}px)`;
  }

  /** A list of mistakes that grows mustn't hide the line being typed. */
  #resized() {
    const { scrollTop, clientHeight, selectionEnd } = this.area;
    const top = this.#topOf(selectionEnd) - scrollTop;
    const hidden = top + 2 * this.#lineHeight - clientHeight;
    if (document.activeElement === this.area && hidden > 0 && top < this.#height) {
      this.area.scrollTop += hidden;
    }
    this.#height = clientHeight;
    this.paint();
  }

  #reveal(at) {
    const [{ scrollTop, clientHeight }, top] = [this.area, this.#topOf(at)];
    if (top < scrollTop || top + 2 * this.#lineHeight > scrollTop + clientHeight) {
      this.area.scrollTop = top - clientHeight / 3;
    }
  }

  goTo(line, column = 1) {
    const at = this.#offsetOf(line, column);
    this.area.setSelectionRange(at, at);
    this.area.focus();
    this.area.scrollTop = this.#topOf(at) - this.area.clientHeight / 3;
    this.root.scrollIntoView({ block: "nearest" });
  }

  get #lineHeight() {
    return parseFloat(getComputedStyle(this.area).lineHeight);
  }

  /** However often it is asked for, it is done once, before the next frame. */
  paint() {
    this.#frame ??= requestAnimationFrame(() => {
      this.#frame = null;
      this.#paintNow();
    });
  }

  #paintNow() {
    const { scrollTop, scrollLeft, clientHeight, selectionEnd } = this.area;
    const height = this.#lineHeight;
    const first = Math.max(0, Math.floor(scrollTop / height) - 2);
    const inView = this.lines.all.slice(first, first + Math.ceil(clientHeight / height) + 4);
    const caretLine = this.#lineAt(selectionEnd);
    for (const [layer, draw, source] of [
      [this.painted, paintedLine, (line) => `${line.spans}`],
      [this.gutter, lineNumber, (line, number) => number],
    ]) {
      rowsFor(layer, inView).forEach((row, n) => {
        const [line, number] = [inView[n], first + n + 1];
        redraw(row, [source(line, number), JSON.stringify(line.marks)], () => draw(line, number));
        const style = `${worst(line.marks)} ${number === caretLine ? "at-caret" : ""}`;
        if (row.className !== style) row.className = style;
      });
    }
    this.root.style.setProperty("--digits", String(this.lines.all.length).length);
    this.gutter.style.translate = `0 ${first * height - scrollTop}px`;
    this.painted.style.translate = `${-scrollLeft}px ${first * height - scrollTop}px`;
  }

  #update() {
    this.#shown = this.text;
    this.lines.update(this.text);
    this.paint();
  }

  #beforeInput(event) {
    if (this.#isReplacing) return;
    const { inputType } = event;
    if (inputType in HISTORY_INPUTS) {
      event.preventDefault();
      // Chromium goes on to this field once another has nothing more to undo.
      if (document.activeElement === this.area) this.#travel(HISTORY_INPUTS[inputType]);
      return;
    }
    this.owner.beforeEdit();
    const { selectionStart, selectionEnd } = this.area;
    const isAtCaret = selectionStart === selectionEnd && selectionEnd === this.#last?.caret;
    this.#joins =
      TYPING.test(inputType) &&
      inputType === this.#last?.inputType &&
      (isAtCaret || event.isComposing);
  }

  #input({ inputType }) {
    if (this.#isReplacing) return;
    // The browser's own undo has got through, and its history may be of other rules.
    if (inputType in HISTORY_INPUTS) return this.show(this.#shown);
    const joins = this.#joins;
    this.#joins = this.#tabLeaves = false;
    if (this.text === this.#shown) return;
    this.#last = { inputType, caret: this.area.selectionEnd };
    this.#update();
    this.owner.edit(this.text, joins);
  }

  /** Undoes or redoes, and shows where. */
  #travel(way) {
    this.owner.beforeEdit();
    const old = this.text;
    this.#last = null;
    this.owner[way]();
    if (this.text === old) return;
    const caret = this.text.length - sharedEnds(old, this.text)[1];
    this.area.setSelectionRange(caret, caret);
    this.#reveal(caret);
  }

  /** One edit, however many events the browser makes of it. */
  replace(start, end, text) {
    this.area.focus();
    this.area.setSelectionRange(start, end);
    this.#isReplacing = true;
    // Unlike `setRangeText`, this scrolls to the caret as typing does.
    if (text || end > start) document.execCommand(text ? "insertText" : "delete", false, text);
    this.#isReplacing = this.#joins = false;
    this.#input({ inputType: "insertReplacementText" });
  }

  #lineAround(at) {
    const start = at && this.text.lastIndexOf("\n", at - 1) + 1;
    const end = this.text.indexOf("\n", at);
    return [start, end < 0 ? this.text.length : end];
  }

  #key(event) {
    if (event.isComposing || event.altKey || this.area.readOnly) return;
    if (event.ctrlKey || event.metaKey) return this.#shortcut(event);
    this.owner.beforeEdit();
    if (event.key === "Shift" || (event.key === "Tab" && this.#tabLeaves)) return;
    this.#tabLeaves = event.key === "Escape";
    if (event.key === "Tab") this.#indent(event.shiftKey);
    else if (event.key === "Enter") this.#newLine();
    else return;
    event.preventDefault();
  }

  #shortcut(event) {
    const way = { z: event.shiftKey ? "redo" : "undo", y: "redo" }[shortcutLetter(event)];
    if (!way) return;
    event.preventDefault();
    this.#travel(way);
  }

  #newLine() {
    const { selectionStart: start, selectionEnd: end } = this.area;
    const before = this.text.slice(this.#lineAround(start)[0], start);
    const indent = indentOf(before);
    const step = indent.includes("\t") ? "\t" : INDENT;
    this.replace(start, end, `\n${indent}${opensBlock(before) ? step : ""}`);
  }

  #indent(isOutward) {
    const { selectionStart, selectionEnd } = this.area;
    const step = /^\t/m.test(this.text) ? "\t" : INDENT;
    const isCaret = selectionStart === selectionEnd;
    if (isCaret && !isOutward) return this.replace(selectionStart, selectionEnd, step);
    const [start] = this.#lineAround(selectionStart);
    const [, end] = this.#lineAround(isCaret ? selectionEnd : selectionEnd - 1);
    const old = this.text.slice(start, end);
    const block = isOutward ? old.replace(/^( {1,2}|\t)/gm, "") : old.replace(/^(?=.)/gm, step);
    if (block === old) return;
    this.replace(start, end, block);
    const caret = Math.max(start, selectionStart + block.length - old.length);
    this.area.setSelectionRange(isCaret ? caret : start, isCaret ? caret : start + block.length);
  }

  #paste(event) {
    const pasted = event.clipboardData.getData("text/plain");
    const rows = spreadsheetRows(pasted);
    if (!rows) return;
    event.preventDefault();
    const { selectionStart, selectionEnd } = this.area;
    const upTo = this.text.slice(0, this.#lineAround(selectionStart)[1]);
    const lines = upTo.trimEnd().split("\n");
    const start = lines.findLastIndex((line) => !line.trimStart().startsWith("|"));
    const header = lines[start + 1];
    const belongs = header ? fitUnder(header, rows) : opensBlock(lines.at(-1));
    if (belongs || rows.length < 2) return this.#pasteRows(rows);
    this.owner.table(pasted, () => {
      this.area.setSelectionRange(selectionStart, selectionEnd); // a dialog loses it
      this.#pasteRows(rows);
    });
  }

  #pasteRows(rows) {
    this.owner.beforeEdit();
    const { selectionStart: from, selectionEnd: to } = this.area;
    const [[start], [, end]] = [this.#lineAround(from), this.#lineAround(to)];
    const [before, after] = [this.text.slice(start, from), this.text.slice(to, end)];
    // Rows take lines of their own: in a blank line, or else above or below the caret's.
    const goesBelow = before.trim() !== "";
    const earlier = this.text.slice(0, goesBelow ? start + before.length : start).trimEnd();
    const above = goesBelow ? before + after : earlier.slice(earlier.lastIndexOf("\n") + 1);
    const indent = indentOf(above) + (opensBlock(above) || !indentOf(above) ? INDENT : "");
    const table = pipeRows(rows, indent, above);
    if (goesBelow) this.replace(from, end, `${after}\n${table}`);
    else if (!after.trim()) this.replace(start, end, table);
    else this.replace(start, to, `${table}\n${before}`);
  }
}

/** Gives a layer one row for each line. A line that stays in view keeps its row, as it is drawn. */
function rowsFor(layer, lines) {
  for (const row of [...layer.children]) if (!lines.includes(row.line)) row.remove();
  return lines.map((line, n) => {
    const row = layer.children[n] ?? null;
    return row?.line === line ? row : layer.insertBefore(element("div", { line }), row);
  });
}

function paintedLine({ text, spans, marks }) {
  const length = Math.min(text.length + 1, LONGEST_PAINTED);
  const cuts = new Set([0, length]);
  const near = spans.filter(([from]) => from < length);
  for (const [from, to] of [...near, ...marks.map((mark) => [mark.from, mark.to])]) {
    cuts.add(Math.min(from, length)).add(Math.min(to, length));
  }
  const edges = [...cuts].sort((a, b) => a - b);
  const pieces = edges.slice(1).map((to, n) => {
    const from = edges[n];
    const category = near.find((span) => span[0] <= from && from < span[1])?.[2] ?? "";
    const severity = marks.find((mark) => mark.from <= from && from < mark.to)?.severity ?? "";
    return element(`span.${category}.${severity}`, `${text} `.slice(from, to));
  });
  return [pieces, text.slice(length)];
}

function lineNumber({ marks }, number) {
  const title = marks.map((mark) => mark.message).join("\n");
  return element("span", { title }, number);
}

function worst(marks) {
  if (!marks.length) return "";
  return marks.some((mark) => mark.severity === "error") ? "has-error" : "has-warning";
}
