// Starts the workbench, and connects its controls.

import { Bench } from "./bench.js";
import { byId, dismiss, element, fill, notify, shortcutLetter } from "./dom.js";
import { localEngine, pyodideEngine } from "./engines.js";
import { setUpDivider, setUpTheme } from "./frame.js";
import { Library } from "./library.js";
import { fragmentFor } from "./links.js";
import { copyLink, showLink } from "./sharing.js";
import { Storage } from "./storage.js";
import { upgrade } from "./upgrade.js";
import { readFiles, rulesAmong, supplyBases } from "./uploads.js";
import { Workspace } from "./workspace.js";

/** In milliseconds: it gathers the several changes that one key or click can make. */
const TYPING_PAUSE = 10;

const response = await fetch("workbench.json", { cache: "no-cache" });
if (!response.ok) throw fill(byId("waiting"), await response.text());
const site = await response.json();
const isExported = Boolean(site.pyodide);
const storage = new Storage(isExported ? new URL(".", location.href).pathname : "local");
const library = new Library(site, storage);
const workspace = new Workspace(storage, onChange);
const engine = isExported ? pyodideEngine(site) : localEngine;
const bench = new Bench(engine, workspace.editor, {
  storage,
  onSet: set,
  onAnswer: () => dismiss("engine"),
  onFailure: reportFailure,
});
let pause;

function onChange() {
  bench.change({ rules: null });
  clearTimeout(pause);
  pause = setTimeout(askAnew, TYPING_PAUSE);
}

function askAnew() {
  clearTimeout(pause);
  bench.change({ rules: workspace.draft.rules });
  if (!ownChanges().length) dismiss("own");
}

/** A request that the user is waiting for. The cards give way, since theirs may take long. */
async function askFirst(request) {
  bench.change({ rules: null });
  try {
    return await engine(request, new AbortController().signal);
  } catch (error) {
    reportFailure(error);
    return {};
  } finally {
    askAnew();
  }
}

function set(changes, settings = bench.settings) {
  bench.change({ settings: { ...settings, ...changes } });
  storage.set(`settings ${workspace.draft.original.key}`, bench.settings);
  if (!ownChanges().length) dismiss("own");
}

function reportFailure(error) {
  if (byId("notice-engine")) return;
  const message = isExported
    ? `The interpreter couldn't run. Check your connection. (${error.message.slice(0, 200)})`
    : "The workbench has stopped. Run `rulelang play` again, and open the address that it prints.";
  notify("engine", message, {
    "Try again": askAnew,
    "Download my rules": () => workspace.download(),
  });
}

async function openAddress() {
  const fragment = location.hash;
  const found = await library.find(fragment).catch(() => null);
  if (fragment !== location.hash) return;
  const current = workspace.draft?.original;
  if (!found) notify("link", "That link is damaged. It may have been cut short when it was sent.");
  if (current && !found) return history.replaceState(null, "", current.href);
  const opened = found ?? library.start;
  if (opened.key !== current?.key) {
    if (found) dismiss("link");
    workspace.open(opened);
    library.show(opened);
    bench.view.isOnDisk = Boolean(opened.isOnDisk);
    bench.startOver(storage.get(`settings ${opened.key}`) ?? opened.settings ?? {});
    askAnew();
  }
  pointOutOwnChanges();
}

/** Which of `edits` and `inputs` differ from what the reader was sent. */
function ownChanges() {
  const { original, isEdited, isOutdated } = workspace.draft;
  const sent = original.settings ?? {};
  const differs = (key) => (bench.settings[key] ?? "") !== (sent[key] ?? "");
  const hasInputs = Object.keys({ ...sent, ...bench.settings }).some(differs);
  if (!original.isLink && !original.isPublished) return [];
  return [isEdited && !isOutdated && "edits", hasInputs && "inputs"].filter(Boolean);
}

/** What a reader did on an earlier visit mustn't pass for what they were sent. */
function pointOutOwnChanges() {
  const { name, settings = {} } = workspace.draft.original;
  const own = ownChanges();
  if (!own.length) return dismiss("own");
  const what = own.join(" and ");
  notify("own", `You are seeing \`${name}\` with your own ${what}, from an earlier visit.`, {
    "Show the original": () => {
      if (ownChanges().includes("edits")) workspace.revert();
      set({}, settings);
    },
  });
}

function roll() {
  bench.change({ seed: crypto.getRandomValues(new Uint32Array(1))[0] });
}

async function share() {
  const { rules } = workspace.draft;
  const { settings, lastBases } = bench;
  const bases =
    rules.bases ?? (await askFirst({ ...rules, method: "bases" })).result?.bases ?? lastBases;
  showLink({ name: rules.name, text: rules.text, settings, bases }, isExported);
}

/** Opened files are held in the address, as a link's are. */
async function openRules(rules) {
  location.hash = await fragmentFor(rules);
  await openAddress();
}

async function openFiles(files) {
  const [first, ...others] = await rulesAmong(files, askFirst);
  await openRules(first);
  const offer = (rest) => {
    if (!rest.length) return dismiss("others");
    const open = (rules) => (openRules(rules), offer(rest.filter((each) => each !== rules)));
    const buttons = rest.map((rules) => [`Open ${rules.name}`, () => open(rules)]);
    notify("others", "You chose more than one set of rules.", Object.fromEntries(buttons));
  };
  offer(others);
}

async function openBases(files) {
  const { settings } = bench;
  await openRules({ ...(await supplyBases(workspace.draft.rules, files, askFirst)), settings });
}

function onChoosing(input, open) {
  input.onchange = async () => {
    const files = [...input.files];
    try {
      if (files.length > 0) await open(await readFiles(files));
    } catch (error) {
      notify("link", error.message);
    }
    input.value = "";
  };
}

function resetInputs() {
  const isField = ([key]) => key.includes(" ");
  set({}, Object.fromEntries(Object.entries(bench.settings).filter((pair) => !isField(pair))));
  byId("procedure").focus();
}

const clicks = {
  roll,
  share,
  reset: resetInputs,
  save: () => workspace.save(),
  revert: () => workspace.revert(),
  upgrade: () => upgrade(workspace, askFirst),
  copy: copyLink,
  upload: () => byId("chosen").click(),
  "find-base": () => byId("chosen-bases").click(),
  "close-trace": () => (bench.change({ seed: null }), byId("roll").focus()),
  "close-sharing": () => byId("sharing").close(),
};
addEventListener("click", ({ target }) => clicks[target.closest("button")?.id]?.());
for (const id of ["procedure", "output", "cumulative", "figure", "rows", "columns"]) {
  byId(id).onchange = ({ target }) => set({ [id]: target.value });
}
onChoosing(byId("chosen"), openFiles);
onChoosing(byId("chosen-bases"), openBases);
addEventListener("hashchange", openAddress);
// A link that is followed while it is already open changes nothing in the address.
window.navigation?.addEventListener("navigatesuccess", openAddress);
addEventListener("keydown", (event) => {
  const act = { s: clicks.save, enter: roll }[shortcutLetter(event)];
  if (act && (event.ctrlKey || event.metaKey) && !event.altKey) (event.preventDefault(), act());
});

setUpTheme(storage);
setUpDivider();
fill(
  byId("waiting"),
  "Starting the interpreter…",
  isExported && element("small", "It runs in your browser, and takes a few seconds to arrive."),
);
await openAddress();
