// Starts the workbench, and connects its controls.

import { Bench } from "./bench.js";
import { toggleCheats } from "./cheats.js";
import { showCopy, showHandout } from "./copying.js";
import { byId, copyText, dismiss, element, fill, notify, shortcutLetter } from "./dom.js";
import { Drafts } from "./drafts.js";
import { localEngine, pyodideEngine } from "./engines.js";
import { setUpDivider, setUpTheme } from "./frame.js";
import { Importer } from "./importing.js";
import { Library } from "./library.js";
import { fragmentFor } from "./links.js";
import { showLink } from "./sharing.js";
import { Storage } from "./storage.js";
import { switched, withoutOtherProcedures } from "./subject.js";
import { upgrade } from "./upgrade.js";
import { readFiles, rulesAmong, supplyBases } from "./uploads.js";
import { Workspace } from "./workspace.js";

const STOPPED =
  "The workbench has stopped. Run `rulelang play` again, and open the address that it prints. " +
  "Your draft is kept.";
const RESTARTED =
  "This address is from an earlier run. To reach your file, open the one that `rulelang play` " +
  "printed this time. Your draft will be there, and is under Drafts here.";

const site = await fetch("workbench.json", { cache: "no-cache" })
  .then((response) => (response.ok ? response.json() : Promise.reject()))
  // start.js says so, and the page goes no further.
  .catch(() => new Promise(() => window.sayBroken?.()));
const isExported = Boolean(site.pyodide);
const storage = new Storage(isExported ? new URL(".", location.href).pathname : "local");
const library = new Library(site, storage);
const workspace = new Workspace(storage, {
  onChange: askAnew,
  onTable: (...pasted) => importer.open(...pasted),
  onFailure: reportFailure,
});
const engine = isExported ? pyodideEngine(site) : localEngine;
const bench = new Bench(engine, workspace.editor, {
  storage,
  onSet: set,
  onAnswer: () => (dismiss("engine"), document.body.classList.remove("stopped")),
  onFailure: reportFailure,
});
const { view, extras } = bench;
const askFirst = (request, signal) => bench.questions.first(request, signal);
const drafts = new Drafts({ storage, library, workspace, view, ask: askFirst, go });
const importer = new Importer(workspace, askFirst, view, (text) => drafts.startHouseRule(text));

function askAnew() {
  bench.change({ rules: workspace.draft.rules });
  if (!ownChanges().length) dismiss("own");
}

function set(changes, settings = bench.settings) {
  bench.change({ settings: { ...settings, ...changes } });
  storage.set(`settings ${workspace.draft.original.key}`, bench.settings);
  if (!ownChanges().length) dismiss("own");
}

function reportFailure(error) {
  let message = error.cause === 404 ? RESTARTED : STOPPED;
  if (isExported) message = `The interpreter couldn't run. ${error.message} Check your connection.`;
  document.body.classList.add("stopped");
  if (byId("notice-engine")?.dataset.message === message) return;
  const notice = notify("engine", message, {
    "Try again": askAnew,
    "Download my rules": () => workspace.download(),
  });
  notice.dataset.message = message;
}

async function openAddress() {
  const fragment = location.hash;
  const [found, error] = await library.find(fragment).then(
    (rules) => [rules],
    (why) => [null, why],
  );
  if (fragment !== location.hash) return;
  const current = workspace.draft?.original;
  if (!found) notify("link", error.message);
  if (current && !found) return history.replaceState(null, "", current.href);
  const opened = found ?? library.start;
  if (opened.key !== current?.key) {
    if (found) dismiss("link");
    library.show(opened);
    view.isOnDisk = Boolean(opened.isOnDisk);
    bench.startOver(storage.get(`settings ${opened.key}`) ?? opened.settings ?? {});
    workspace.open(opened);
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

const roll = () => extras.open("trace");

function switchTo(procedure) {
  extras.closeAll();
  set({}, switched(bench.settings, bench.firstProcedure, procedure));
}

function openBattle({ value }) {
  switchTo(value);
  extras.reveal("wins");
  byId("procedure").focus();
}

async function share() {
  const { rules } = workspace.draft;
  const [settings, { lastBases }] = [withoutOtherProcedures(bench.settings), bench];
  const bases =
    rules.bases ?? (await askFirst({ ...rules, method: "bases" })).result?.bases ?? lastBases;
  showLink({ name: rules.name, text: rules.text, settings, bases }, isExported);
}

async function go(fragment) {
  location.hash = fragment;
  await openAddress();
}

/** Opened files are held in the address, as a link's are. */
const openRules = async (rules) => go(await fragmentFor(rules));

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

async function read(files, open) {
  try {
    if (files.length > 0) await open(await readFiles(files));
  } catch (error) {
    notify("link", error.message);
  }
}

function onChoosing(input, open) {
  input.onchange = () => read([...input.files], open).then(() => (input.value = ""));
}

function onDrop(event) {
  const files = [...event.dataTransfer.files];
  if (!files.length) return;
  event.preventDefault();
  const table = files.find(({ name }) => !name.endsWith(".rules"));
  if (table) importer.take(table);
  else read(files, openFiles);
}

function resetInputs() {
  const isField = ([key]) => key.includes(" ") && !/^(of|side) /.test(key);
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
  copy: () => copyText(byId("link"), byId("copy")),
  new: () => drafts.start(),
  import: () => importer.open(),
  reload: () => location.reload(),
  "cheats-button": () => toggleCheats(askFirst),
  "close-cheats": () => toggleCheats(askFirst),
  "open-battle": openBattle,
  "open-handout": () => showHandout(askFirst, view),
  upload: () => byId("chosen").click(),
  "find-base": () => byId("chosen-bases").click(),
};

/** The buttons that several cards or dialogs have go by their class. */
function onClick({ target }) {
  const button = target.closest("button");
  const card = button?.closest(".card");
  if (!button) return;
  if (button.id in clicks) clicks[button.id](button);
  else if (button.matches(".copy")) showCopy(card, askFirst, view);
  else if (button.matches(".again")) extras.open(card.id);
  else if (button.matches(".opens")) extras.open(button.id.replace("open-", ""));
  else if (button.matches("dialog .close")) button.closest("dialog").close();
  else if (button.matches(".close")) {
    extras.close(card.id);
    (byId(`open-${card.id}`) ?? byId("roll")).focus();
  }
}

addEventListener("click", onClick);
addEventListener("dragover", (event) => {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
});
addEventListener("drop", onDrop);
byId("procedure").onchange = ({ target }) => switchTo(target.value);
for (const id of ["order", "output", "cumulative", "figure", "rows", "columns"]) {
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
  element("button", { id: "reload" }, "Try again"),
);
if (location.search === "?earlier-run") {
  notify("restart", RESTARTED);
  history.replaceState(null, "", location.pathname + location.hash);
}
await openAddress();
