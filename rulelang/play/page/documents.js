// Draws a document, which is what a command would print.

import { element } from "./dom.js";

const TAGS = { strong: "strong", term: "var", code: "code", caution: "span.wary" };

export const words = (runs) =>
  runs.map(([text, style]) => (style in TAGS ? element(TAGS[style], text) : text));

/** Without its title, which a card has a heading for. `item` draws one that has a command. */
export const drawDocument = ({ blocks }, item = plainItem) =>
  element(
    ".document",
    blocks.map((block) => drawn(block, item)),
  );

const plainItem = (each) =>
  element(
    "li",
    words(each.words),
    each.command && element("pre", { tabIndex: 0 }, each.command),
    each.items.length > 0 && element("ul", each.items.map(plainItem)),
  );

function drawn(block, item) {
  switch (block.kind) {
    case "section":
      return [block.title && element("h3", block.title), block.blocks.map((b) => drawn(b, item))];
    case "paragraph":
      return element(block.is_note ? "p.caption" : "p", words(block.words));
    case "bullets":
      return element(
        "ul",
        block.items.map((each) => (each.command ? item : plainItem)(each)),
      );
    case "lines":
      return element("pre", block.lines.join("\n"));
    case "table":
      return element(".scroller", { tabIndex: 0 }, table(block));
  }
}

function table({ header, rows, right }) {
  const row = (tag) => (texts) =>
    element(
      "tr",
      texts.map((text, n) => element(`${tag}.${right[n] ? "figure" : ""}`, text)),
    );
  return element(
    "table",
    header.some(Boolean) && element("thead", row("th")(header)),
    element("tbody", rows.map(row("td"))),
  );
}
