// The file that `play` was started on. Requests go one at a time, so replies can't cross.

import { timeAfter } from "./draft.js";

let last = Promise.resolve();

function inTurn(request) {
  const reply = last.then(request);
  last = reply.catch(() => {});
  return reply;
}

/** Tells the draft what another program has done to the file. */
export function lookAtDisk(draft) {
  return inTurn(async () => {
    const readAt = timeAfter(draft.original.readAt);
    const response = await fetch("file").catch(() => null);
    if (response?.ok) draft.read({ ...(await response.json()), readAt });
  });
}

/**
 * Saves over the version that the draft was made from, or else over `version`.
 * Gives false if the file is another by now, and throws if it can't be written.
 */
export function saveToDisk(draft, version) {
  return inTurn(async () => {
    draft.catchUp();
    const { text, basis } = draft.revision;
    const askedAt = timeAfter(draft.original.readAt);
    const headers = { "If-Match": version ?? basis ?? "" };
    const response = await fetch("file", { method: "PUT", headers, body: text }).catch(() => {
      throw new Error("The workbench has stopped.");
    });
    if (!response.ok && response.status !== 412) throw new Error(await response.text());
    const reply = await response.json();
    draft.catchUp();
    // A refusal may be old news by now, but a save is newer than any look that it overlapped.
    const saved = { text, over: basis, readAt: timeAfter(draft.original.readAt) };
    draft.read({ ...reply, ...(response.ok ? saved : { readAt: askedAt }) });
    return response.ok;
  });
}
