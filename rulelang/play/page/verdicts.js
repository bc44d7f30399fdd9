// Mistakes in the rules, and how their examples did.

import { byId, element, redraw } from "./dom.js";
import { counted } from "./figures.js";
import { place, problem, showCard } from "./parts.js";

const MOST_LISTED = 50;
/** Mistakes that a button can mend. */
const REMEDIES = [
  {
    mends: ({ code, message, fixes }) =>
      code === "no-such-base" && (message.includes(".rules") || !fixes.length),
    words: "These rules extend a file that isn't open here.",
    id: "find-base",
    label: "Open the base…",
    isForDisk: false,
  },
  {
    mends: ({ fixes }) => fixes?.some((fix) => fix.keeps_figures),
    words: "If these rules were written for an earlier rulelang, they can keep the odds they had.",
    id: "upgrade",
    label: "Upgrade",
    isForDisk: true,
  },
];

/** A failure that is the rules' own, and not that of something typed in the form. */
const isInRules = ({ line, file, code }) =>
  line && file !== "input" && !["bad-fixed-roll", "input-missing"].includes(code);

/**
 * `loaded` is the reply that says whether the rules load, and `checked` the examples' reply.
 * `runs` are replies in which a run may have failed. Gives all that is to be marked in the rules.
 */
export function showVerdict(loaded, checked, runs, view) {
  const failure = runs
    .flatMap((reply) => (reply?.error?.kind === "rules" ? reply.error.diagnostics : []))
    .find(isInRules);
  const found = loaded.error?.diagnostics ?? loaded.result.warnings;
  const listed = found.slice(0, MOST_LISTED);
  const remedy = REMEDIES.find(
    ({ mends, isForDisk }) => found.some(mends) && (isForDisk || !view.isOnDisk),
  );
  redraw(byId("problems"), [JSON.stringify(listed), remedy, listed.length > 0 && view.text], () => [
    remedy &&
      element(
        ".remedy",
        element("p", remedy.words),
        element("button", { id: remedy.id }, remedy.label),
      ),
    listed.map((each) => problem(each, view)),
  ]);

  const errors = found.filter((each) => each.severity === "error").length;
  const examples = checked?.result?.examples ?? [];
  const failed = examples.filter((example) => !example.passed).length;
  const isCutShort = checked && !checked.result?.passed && !failed;
  let words = examples.length > 0 && `${counted(examples.length, "example")} passed`;
  if (failed) words = `${failed} of ${counted(examples.length, "example")} failed`;
  if (isCutShort) words = "The examples didn't finish";
  redraw(byId("verdict"), [errors, found.length, words, failure], () => [
    errors > 0 && element("span.bad", counted(errors, "mistake")),
    failure && element("button.bad", { onclick: () => seeFailure(failure, view) }, "A run fails"),
    !errors && !failure && element("span.good", "No mistakes"),
    found.length > errors && element("span.wary", counted(found.length - errors, "warning")),
    words &&
      element(`button.${failed || isCutShort ? "bad" : "good"}`, { onclick: seeExamples }, words),
  ]);
  return [
    ...found,
    ...(failure ? [failure] : []),
    ...examples.flatMap((example) => example.diagnostics),
  ];
}

function seeFailure({ file, line, column }, view) {
  if (file === view.fileName) view.editor.goTo(line, column);
  else byId("cards").querySelector(".card:not([hidden]) .problem")?.scrollIntoView();
}

function seeExamples() {
  byId("examples").focus({ preventScroll: true });
  byId("examples").scrollIntoView({ block: "start" });
}

export function showExamples(reply, view) {
  showCard(byId("examples"), reply, [], view, ({ passed, examples, diagnostics }) => {
    if (!examples.length && !passed) return diagnostics.map((each) => problem(each, view));
    if (!examples.length) {
      return element(
        "p.hint",
        "These rules have no examples. An ",
        element("code", "example"),
        " is a test that runs as you type.",
      );
    }
    const item = (example) =>
      element(
        "li",
        element(`span.${example.passed ? "good" : "bad"}`, example.passed ? "Passed" : "Failed"),
        element("span.title", example.title),
        place({ file: view.fileName, line: example.line }, view),
        example.diagnostics.map((each) => problem({ ...each, notes: each.notes.slice(1) }, view)),
      );
    return element("ul.verdicts", examples.toSorted((a, b) => a.passed - b.passed).map(item));
  });
}
