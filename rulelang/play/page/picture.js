// A card as a picture: the browser lays out a copy of it inside an SVG image, and paints that.

import { words } from "./documents.js";
import { element } from "./dom.js";

const SCALE = 2;
/** In pixels. Browsers refuse a larger canvas. */
const LONGEST_SIDE = 16_000;

/** The heading as a sentence, with what is chosen in place of each list. */
function said(node) {
  if (node.hidden || node.matches?.("button, input, .range")) return "";
  if (node.nodeName === "SELECT") return node.selectedOptions[0]?.textContent ?? "";
  return node.nodeType === Node.TEXT_NODE ? node.data : [...node.childNodes].map(said).join(" ");
}

/** Gives a canvas. `result` is the card's document, whose first lines say what was asked. */
export async function pictureOf(card, result) {
  const body = card.querySelector(".body").cloneNode(true);
  const terms = result.blocks
    .filter(({ kind }) => kind === "paragraph")
    .map((block) => element("p.caption", words(block.words)))
    .filter(({ textContent }) => !body.textContent.includes(textContent));
  const sheet = element(
    ".card.pictured",
    element("p.caption", result.title),
    element("h2", said(card.querySelector(".heading"))),
    body,
    card.id !== "trace" && terms,
  );
  const { colorScheme, font, color } = getComputedStyle(document.body);
  const isDark = colorScheme.includes(" ") && matchMedia("(prefers-color-scheme: dark)").matches;
  sheet.style.colorScheme = isDark || colorScheme === "dark" ? "dark" : "light";
  const stage = element(".stage", sheet);
  document.body.append(stage);
  const [width, height] = [sheet.offsetWidth, sheet.offsetHeight];
  stage.remove();
  Object.assign(sheet.style, { font, color, width: `${width}px`, minHeight: `${height}px` });

  const rules = [...document.styleSheets].flatMap((each) => [...each.cssRules]);
  const style = element("style", rules.map((rule) => rule.cssText).join("\n"));
  const markup = [style, sheet].map((node) => new XMLSerializer().serializeToString(node)).join("");
  // XML has no way to write these.
  const legal = markup.toWellFormed().replace(/[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]/g, "\ufffd");
  const svg =
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">` +
    `<foreignObject width="100%" height="100%">${legal}</foreignObject></svg>`;
  const image = element("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  await image.decode();
  const scale = Math.min(SCALE, LONGEST_SIDE / Math.max(width, height));
  const canvas = element("canvas", { width: width * scale, height: height * scale });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return Object.assign(canvas, { role: "img", ariaLabel: "The picture" });
}
