// A plain textarea, so that undo, selection, input methods and screen readers are the browser's
// own. Its text is transparent, and the lines in view are painted in colour beneath it.

import { element, redraw } from "./dom.js";
import { Lines, sharedEnds, unitsIn } from "./lines.js";
import { pipeRows, spreadsheetRows } from "./spreadsheet.js";

const INDENT = "  ";
const LONGEST_PAINTED = 2000;
const indentOf = (line) => line.match(/^[ \t]*/)[0];
const opensBlock = (line) => /^[^#]*:\s*(#.*)?$/.test(line);

export class Editor {
  lines = new Lines();
  #tabLeaves = true;
  #frame = null;

  constructor(root, onEdit) {
    this.root = root;
    this.area = root.querySelector("textarea");
    this.painted = root.querySelector(".painted");
    this.gutter = root.querySelector(".gutter > div");
    this.area.oninput = () => {
      this.#tabLeaves = false;
      this.lines.update(this.text);
      this.paint();
      onEdit();
    };
    this.area.onscroll = this.area.onselectionchange = () => this.paint();
    this.area.onkeydown = (event) => this.#key(event);
    this.area.onpaste = (event) => this.#paste(event);
    // Someone who is only tabbing through the page isn't stopped here.
    this.area.onblur = () => (this.#tabLeaves = true);
    this.area.onclick = () => (this.#tabLeaves = false);
    new ResizeObserver(() => this.paint()).observe(root);
  }

  get text() {
    return this.area.value;
  }

  /** Shows other rules, with no history to undo. */
  open(text) {
    this.lines = new Lines();
    this.area.readOnly = false;
    this.follow(text);
    this.area.setSelectionRange(0, 0);
    this.area.scrollTo(0, 0);
  }

  /** Takes a change that was made elsewhere, without taking the focus. */
  follow(text) {
    const { selectionStart, selectionEnd } = this.area;
    this.area.value = text;
    this.area.setSelectionRange(selectionStart, selectionEnd);
    this.lines.update(this.text);
    this.paint();
  }

  /** Changes the whole text, in one step that can be undone. */
  rewrite(text) {
    const [old, lines] = [this.text, text.split("\n")];
    if (old === text) return;
    const [head] = sharedEnds(old.split("\n"), lines);
    const start = Math.max(0, lines.slice(0, head).join("\n").length);
    let [, tail] = sharedEnds(`<${old.slice(start)}`, `>${text.slice(start)}`);
    if (/[\udc00-\udfff]/.test(text[text.length - tail] ?? "")) tail -= 1;
    this.#replace(start, old.length - tail, text.slice(start, text.length - tail));
  }

  goTo(line, column = 1) {
    const all = this.lines.all;
    const row = Math.min(line, all.length) - 1;
    const start = all.slice(0, row).reduce((sum, each) => sum + each.text.length + 1, 0);
    const at = start + unitsIn(all[row].text, column - 1);
    this.area.setSelectionRange(at, at);
    this.area.focus();
    this.area.scrollTop = row * this.#lineHeight - this.area.clientHeight / 3;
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
    const caretRow = this.text.slice(0, selectionEnd).split("\n").length - 1;
    for (const [layer, draw] of [
      [this.painted, paintedLine],
      [this.gutter, lineNumber],
    ]) {
      while (layer.children.length > inView.length) layer.lastChild.remove();
      while (layer.children.length < inView.length) layer.append(element("div"));
      inView.forEach((line, n) => {
        const row = layer.children[n];
        const sources = [line.text, line.spans, JSON.stringify(line.marks), first];
        redraw(row, sources, () => draw(line, first + n + 1));
        const style = `${worst(line.marks)} ${first + n === caretRow ? "at-caret" : ""}`;
        if (row.className !== style) row.className = style;
      });
    }
    this.root.style.setProperty("--digits", String(this.lines.all.length).length);
    this.gutter.style.translate = `0 ${first * height - scrollTop}px`;
    this.painted.style.translate = `${-scrollLeft}px ${first * height - scrollTop}px`;
  }

  #replace(start, end, text) {
    this.area.focus();
    this.area.setSelectionRange(start, end);
    // No newer call puts a change on a textarea's undo stack.
    if (text || end > start) document.execCommand(text ? "insertText" : "delete", false, text);
  }

  #lineAround(at) {
    const start = at && this.text.lastIndexOf("\n", at - 1) + 1;
    const end = this.text.indexOf("\n", at);
    return [start, end < 0 ? this.text.length : end];
  }

  #key(event) {
    if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Shift" || (event.key === "Tab" && this.#tabLeaves)) return;
    this.#tabLeaves = event.key === "Escape";
    if (event.key === "Tab") this.#indent(event.shiftKey);
    else if (event.key === "Enter") this.#newLine();
    else return;
    event.preventDefault();
  }

  #newLine() {
    const { selectionStart: start, selectionEnd: end } = this.area;
    const before = this.text.slice(this.#lineAround(start)[0], start);
    const indent = indentOf(before);
    const step = indent.includes("\t") ? "\t" : INDENT;
    this.#replace(start, end, `\n${indent}${opensBlock(before) ? step : ""}`);
  }

  #indent(isOutward) {
    const { selectionStart, selectionEnd } = this.area;
    const step = /^\t/m.test(this.text) ? "\t" : INDENT;
    const isCaret = selectionStart === selectionEnd;
    if (isCaret && !isOutward) return this.#replace(selectionStart, selectionEnd, step);
    const [start] = this.#lineAround(selectionStart);
    const [, end] = this.#lineAround(isCaret ? selectionEnd : selectionEnd - 1);
    const old = this.text.slice(start, end);
    const block = isOutward ? old.replace(/^( {1,2}|\t)/gm, "") : old.replace(/^(?=.)/gm, step);
    if (block === old) return;
    this.#replace(start, end, block);
    const caret = Math.max(start, selectionStart + block.length - old.length);
    this.area.setSelectionRange(isCaret ? caret : start, isCaret ? caret : start + block.length);
  }

  #paste(event) {
    const rows = spreadsheetRows(event.clipboardData.getData("text/plain"));
    if (!rows) return;
    event.preventDefault();
    const { selectionStart: from, selectionEnd: to } = this.area;
    const [[start], [, end]] = [this.#lineAround(from), this.#lineAround(to)];
    const [before, after] = [this.text.slice(start, from), this.text.slice(to, end)];
    // Rows take lines of their own: in a blank line, or else above or below the caret's.
    const goesBelow = before.trim() !== "";
    const earlier = this.text.slice(0, goesBelow ? start + before.length : start).trimEnd();
    const above = goesBelow ? before + after : earlier.slice(earlier.lastIndexOf("\n") + 1);
    const indent = indentOf(above) + (opensBlock(above) || !indentOf(above) ? INDENT : "");
    const table = pipeRows(rows, indent, above);
    if (goesBelow) this.#replace(from, end, `${after}\n${table}`);
    else if (!after.trim()) this.#replace(start, end, table);
    else this.#replace(start, to, `${table}\n${before}`);
  }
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
