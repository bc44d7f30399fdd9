// Rows pasted from a spreadsheet, as rows of a pipe table.

const CELL = /(?:"((?:[^"]|"")*)"|([^\t\n]*))(\t|\n|$)/y;

/** The rows of cells, or null if the text is something else, such as rules indented by tabs. */
export function spreadsheetRows(pasted) {
  const text = pasted.replace(/\r\n?/g, "\n").replace(/\n+$/, "");
  if (!/\S *\t/.test(text)) return null;
  const rows = [[]];
  CELL.lastIndex = 0;
  for (let after = "\t"; after;) {
    const [, quoted, plain, ending] = CELL.exec(text);
    // A spreadsheet adds quotes only round a cell that needs them. Others are the author's own.
    const isWrapped = quoted !== undefined && /["\t\n]/.test(quoted);
    const cell = isWrapped ? quoted.replaceAll('""', '"') : (plain ?? `"${quoted}"`);
    rows.at(-1).push(cell.replace(/\s+/g, " ").trim());
    if (ending === "\n") rows.push([]);
    after = ending;
  }
  const filled = rows.filter((row) => row.some(Boolean));
  const isTable =
    filled.every((row) => row.length > 1 && !row.find(Boolean).startsWith("|")) &&
    filled.some((row) => row[0]) &&
    !filled.every((row) => row.at(-1).startsWith("#"));
  return isTable ? filled : null;
}

/** Whether they are more rows for a table with this header line, and have no header of their own. */
export function fitUnder(header, [first, ...rest]) {
  const key = (text) => text.trim().toLowerCase().replaceAll(" ", "_");
  const titles = header.split("|").map(key).filter(Boolean);
  const hasFigure = (row) => row.slice(1).some((cell) => /\d/.test(cell));
  const isHeader =
    first.some((cell) => titles.includes(key(cell))) || (!hasFigure(first) && rest.some(hasFigure));
  return !isHeader && first.length <= titles.length;
}

function safe(cell) {
  const isText = /^"(?:[^"\\]|\\.)*"$/.test(cell);
  return isText || !/[|#"]/.test(cell) ? cell : `"${cell.replace(/["\\]/g, "\\$&")}"`;
}

/** They line up with `neighbour`, if that is a row of a table. */
export function pipeRows(rows, indent, neighbour) {
  const cells = rows.map((row) => row.map(safe));
  const isRow = neighbour.trimStart().startsWith("|");
  const widths = isRow
    ? neighbour
        .split("|")
        .slice(1, -1)
        .map((cell) => cell.length - 2)
    : [];
  for (const row of cells) {
    row.forEach((cell, n) => (widths[n] = Math.max(widths[n] ?? 0, cell.length)));
  }
  const line = (row) => widths.map((width, n) => (row[n] ?? "").padEnd(width)).join(" | ");
  return cells.map((row) => `${indent}| ${line(row)} |`).join("\n");
}
