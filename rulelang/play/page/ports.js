// A browser keeps drafts for each port apart, and `play` takes another port when its own is in use.
// Cookies ignore ports, so an empty one says where a file has a draft.

import { notify } from "./dom.js";

const YEAR_IN_SECONDS = 365 * 24 * 60 * 60;
const HERE = location.port || "80";
const prefixFor = ({ key }) => `rulelang-draft-${key}-`;

function mark(original, port, hasDraft) {
  const age = hasDraft ? YEAR_IN_SECONDS : 0;
  document.cookie = `${prefixFor(original)}${port}=; path=/; max-age=${age}; samesite=strict`;
}

export const markThisPort = (original, hasDraft) => mark(original, HERE, hasDraft);

export function pointToOtherPorts(original) {
  const marks = document.cookie.matchAll(new RegExp(`${prefixFor(original)}(\\d+)`, "g"));
  const port = [...marks].map((found) => found[1]).find((each) => each !== HERE);
  if (!port) return;
  notify(
    "port",
    `You have unsaved edits to \`${original.name}\` from a workbench on port ${port}. ` +
      `To get them back, play it with \`--port ${port}\`.`,
    { "I don't need them": () => mark(original, port, false) },
  );
}
