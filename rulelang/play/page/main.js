// Starts the workbench, and connects its controls.

import { Bench } from "./bench.js";
import { byId, dismiss, element, fill, notify } from "./dom.js";
import { Draft } from "./draft.js";
import { Editor } from "./editor.js";
import { localEngine, pyodideEngine } from "./engines.js";
import { spaced } from "./figures.js";
import { setUpDivider, setUpTheme } from "./frame.js";
import { Library } from "./library.js";
import { fragmentFor } from "./links.js";
import { Storage } from "./storage.js";

/** In milliseconds: it gathers the several edits that one key or paste can make. */
const TYPING_PAUSE = 10;
/** Discord's limit, the lowest among the places where links are commonly sent. */
const LONG_LINK = 2000;

const response = await fetch("workbench.json", { cache: "no-cache" });
if (!response.ok) throw fill(byId("waiting"), await response.text());
const site = await response.json();
const isExported = Boolean(site.pyodide);
const storage = new Storage(isExported ? new URL(".", location.href).pathname : "local");
const library = new Library(site, storage);
const editor = new Editor(byId("editor"), onEdit);
const draft = new Draft(editor, storage, askAnew);
const bench = new Bench(isExported ? pyodideEngine(site) : localEngine, editor, {
  onSet: set,
  onAnswer: () => dismiss("engine"),
  onFailure: reportFailure,
});
let pause;

function onEdit() {
  draft.keep();
  bench.change({ rules: null });
  clearTimeout(pause);
  pause = setTimeout(askAnew, TYPING_PAUSE);
}

function askAnew() {
  const { name, bases } = draft.original;
  bench.change({ rules: { text: editor.text, name, bases } });
}

function set(changes, settings = bench.settings) {
  bench.change({ settings: { ...settings, ...changes } });
  storage.set(`settings ${draft.original.key}`, bench.settings);
}

function reportFailure(error) {
  if (byId("notice-engine")) return;
  const message = isExported
    ? `The interpreter couldn't run. Check your connection. (${error.message.slice(0, 200)})`
    : "The workbench has stopped. Run `rulelang play` again, and open the address that it prints.";
  notify("engine", message, { "Try again": askAnew, "Download my rules": () => draft.download() });
}

async function openAddress() {
  const fragment = location.hash;
  const found = await library.find(fragment).catch(() => null);
  if (fragment !== location.hash || (found && found === draft.original)) return;
  if (found) dismiss("link");
  else notify("link", "That link is damaged. It may have been cut short when it was sent.");
  const stays = draft.isAtRisk && !confirm("Your edits aren't saved. Open other rules anyway?");
  if (draft.original && (stays || !found))
    return history.replaceState(null, "", draft.original.href);
  const opened = found ?? library.start;
  draft.open(opened);
  library.show(opened);
  const settings = storage.get(`settings ${opened.key}`) ?? opened.settings ?? {};
  bench.startOver(settings);
  askAnew();
}

function roll() {
  bench.change({ seed: crypto.getRandomValues(new Uint32Array(1))[0] });
}

function pin(pinned) {
  bench.change({ pinned });
  storage.set("baseline", pinned);
}

function pinWhatIsShown() {
  const { situation, title } = bench.shown;
  const given = Object.entries({ ...situation.options, ...situation.inputs, ...situation.rolled });
  const time = new Date().toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const label = [
    `${title} as of ${time}`,
    spaced(situation.procedure),
    ...given.map((pair) => spaced(pair.join(" = "))),
  ];
  pin({ rules: { ...bench.rules, bases: bench.lastBases }, situation, label: label.join(", ") });
}

async function share() {
  const { name, bases } = draft.original;
  const shared = { name, text: editor.text, settings: bench.settings };
  const fragment = await fragmentFor({ ...shared, bases: bases ?? bench.lastBases });
  // A local address's path is the key to the opened file, so it is left out.
  const link = new URL(isExported ? location.pathname : "/", location.href) + fragment;
  byId("link").value = link;
  byId("copy").textContent = "Copy the link";
  fill(
    byId("link-note"),
    !isExported &&
      "It opens wherever rulelang play is running. To reach everyone else, put the part from # " +
        "on after the address of an exported workbench. ",
    link.length > LONG_LINK &&
      `It is ${link.length.toLocaleString("en")} characters long, and some chats cut such links short.`,
  );
  byId("sharing").showModal();
}

async function copyLink() {
  byId("link").select();
  try {
    await navigator.clipboard.writeText(byId("link").value);
    byId("copy").textContent = "Copied";
  } catch {
    byId("copy").textContent = "Press Ctrl+C to copy";
  }
}

async function openChosenFile() {
  const [file] = byId("chosen").files;
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
    const bases = draft.original.bases ?? bench.lastBases;
    location.hash = await fragmentFor({ name: file.name, text, bases });
  } catch {
    notify(
      "link",
      `\`${file.name}\` isn't saved as UTF-8. In your editor, choose Save As and pick it.`,
    );
  }
  byId("chosen").value = "";
}

function resetInputs() {
  const isField = ([key]) => key.includes(" ");
  set({}, Object.fromEntries(Object.entries(bench.settings).filter((pair) => !isField(pair))));
  byId("procedure").focus();
}

const clicks = {
  roll,
  share,
  pin: pinWhatIsShown,
  unpin: () => (pin(null), byId("pin").focus()),
  reset: resetInputs,
  save: () => draft.save(),
  copy: copyLink,
  upload: () => byId("chosen").click(),
  "close-trace": () => (bench.change({ seed: null }), byId("roll").focus()),
  "close-sharing": () => byId("sharing").close(),
};
for (const [id, act] of Object.entries(clicks)) byId(id).onclick = act;
for (const id of ["procedure", "output", "cumulative", "figure", "rows", "columns"]) {
  byId(id).onchange = ({ target }) => set({ [id]: target.value });
}
byId("chosen").onchange = openChosenFile;
addEventListener("hashchange", openAddress);
addEventListener("keydown", (event) => {
  const act = { s: clicks.save, Enter: roll }[event.key];
  if (act && (event.ctrlKey || event.metaKey) && !event.altKey) (event.preventDefault(), act());
});

setUpTheme(storage);
setUpDivider();
fill(
  byId("waiting"),
  "Starting the interpreter…",
  isExported && element("small", "It runs in your browser, and takes a few seconds to arrive."),
);
bench.pinned = storage.get("baseline");
await openAddress();
