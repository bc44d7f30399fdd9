// The cheat sheet. It lies over the results, so that one can read it and type.

import { byId, element, fill } from "./dom.js";

let topics;

/** `ask` puts a request to the interpreter. */
export async function toggleCheats(ask) {
  const sheet = byId("cheats");
  sheet.hidden = !sheet.hidden;
  byId("cheats-button").ariaExpanded = String(!sheet.hidden);
  if (sheet.hidden) return byId("cheats-button").focus();
  byId("cheats-search").oninput = draw;
  byId("cheats-search").focus();
  topics ??= (await ask({ method: "cheat_sheet" })).result?.topics;
  draw();
}

function draw() {
  const wanted = byId("cheats-search").value.trim().toLowerCase();
  const has = (text) => text.toLowerCase().includes(wanted);
  const drawn = ({ title, sample, meanings }) => {
    const rows = Object.entries(meanings).filter((pair) => has(title) || pair.some(has));
    return (
      rows.length > 0 && [
        element("h3", title),
        sample && element("pre", { tabIndex: 0 }, sample),
        element(
          "dl",
          rows.map(([word, meaning]) => [
            element("dt", element("code", word)),
            element("dd", meaning),
          ]),
        ),
      ]
    );
  };
  const found = (topics ?? []).map(drawn).filter(Boolean);
  fill(byId("cheats").lastElementChild, found.length > 0 ? found : topics && "Nothing matches.");
}
