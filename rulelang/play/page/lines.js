// The editor's lines, with the colours and marks that belong to each. They follow their text
// through an edit, until the interpreter sends new ones.

/** A line `isNearly` right if its colours are just one edit old. */
const newLine = (text) => ({ text, spans: [], marks: [], isColoured: false, isNearly: false });
const startsDeclaration = (line) => /^\p{L}/u.test(line.text);

/** How many items two sequences share at the start, and then how many more at the end. */
export function sharedEnds(before, after) {
  const most = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < most && before[head] === after[head]) head += 1;
  while (tail < most - head && before.at(-1 - tail) === after.at(-1 - tail)) tail += 1;
  return [head, tail];
}

/** Python counts code points, and JavaScript counts UTF-16 units. */
export function unitsIn(text, codePoints) {
  if (!/[\ud800-\udfff]/.test(text)) return Math.min(codePoints, text.length);
  return [...text].slice(0, codePoints).join("").length;
}

function edited(line, text) {
  const [head, tail] = sharedEnds(line.text, text);
  const growth = text.length - line.text.length;
  const end = line.text.length - tail;
  const moved = (at, isEnd) =>
    at > end || (at === end && (isEnd || end > head)) ? at + growth : Math.min(at, head);
  const spans = line.spans.map(([from, to, sort]) => [moved(from), moved(to, true), sort]);
  return { ...newLine(text), spans, isNearly: line.isColoured };
}

export class Lines {
  all = [newLine("")];

  update(text) {
    const texts = text.split("\n");
    const old = this.all;
    const [head, tail] = sharedEnds(
      old.map((line) => line.text),
      texts,
    );
    const gone = old.slice(head, old.length - tail);
    const come = texts
      .slice(head, texts.length - tail)
      .map((each, n) => (n === 0 && gone.length ? edited(gone[0], each) : newLine(each)));
    this.all = [...old.slice(0, head), ...come, ...old.slice(old.length - tail)];
    if (gone.length && !come.length) this.all[Math.max(0, head - 1)].isColoured = false;
  }

  /** The whole declarations that need colouring, if any do. */
  uncoloured() {
    const lines = this.all;
    let first = lines.findIndex((line) => !line.isColoured);
    let last = lines.findLastIndex((line) => !line.isColoured);
    if (first < 0) return null;
    while (first > 0 && !(startsDeclaration(lines[first]) && lines[first].isColoured)) first -= 1;
    while (last + 1 < lines.length && !startsDeclaration(lines[last + 1])) last += 1;
    return lines.slice(first, last + 1);
  }

  /** `spans` count code points from the start of the first of `lines`. */
  colour(lines, spans) {
    let [start, next] = [0, 0];
    for (const line of lines) {
      const end = start + [...line.text].length;
      const at = (offset) => unitsIn(line.text, offset - start);
      Object.assign(line, { spans: [], isColoured: true });
      for (; next < spans.length && spans[next][0] <= end; next += 1) {
        line.spans.push([at(spans[next][0]), at(spans[next][1]), spans[next][2]]);
      }
      start = end + 1;
    }
  }

  mark(diagnostics) {
    for (const line of this.all) line.marks = [];
    for (const found of diagnostics) {
      const line = this.all[found.line - 1];
      if (!line) continue;
      const from = unitsIn(line.text, found.column - 1);
      const to = unitsIn(line.text, found.end_line > found.line ? Infinity : found.end_column - 1);
      line.marks.push({ from, to: Math.max(to, from + 1), ...found });
    }
  }
}
