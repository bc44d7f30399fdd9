// The page's furniture: light or dark, and the divider between rules and results.

import { byId } from "./dom.js";

export function setUpTheme(storage) {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  root.style.colorScheme = storage.get("theme") ?? "";
  byId("theme").onclick = () => {
    const usual = system.matches ? "dark" : "light";
    const next = (root.style.colorScheme || usual) === "dark" ? "light" : "dark";
    root.style.colorScheme = next === usual ? "" : next;
    storage.set("theme", root.style.colorScheme || null);
  };
}

export function setUpDivider() {
  const divider = byId("divider");
  const moveTo = (percent) => {
    const { ariaValueMin: least, ariaValueMax: most } = divider;
    divider.ariaValueNow = Math.max(least, Math.min(most, percent)).toFixed(1);
    divider.parentElement.style.setProperty("--rules-width", `${divider.ariaValueNow}%`);
  };
  divider.onpointerdown = (event) => {
    event.preventDefault();
    divider.setPointerCapture(event.pointerId);
  };
  divider.onpointermove = ({ pointerId, clientX }) => {
    if (divider.hasPointerCapture(pointerId)) moveTo((clientX / innerWidth) * 100);
  };
  divider.onkeydown = ({ key }) => {
    const move = { ArrowLeft: -5, ArrowRight: 5 }[key];
    if (move) moveTo(Number(divider.ariaValueNow) + move);
  };
}
