// The file that `play` was started on. Requests go one at a time, so replies can't cross.
// The server dates each reply with a `readAt`, which orders them among all the tabs.

let last = Promise.resolve();

const knownTo = (draft) => ({ "Read-After": draft.original.readAt });

function inTurn(request) {
  const reply = last.then(request);
  last = reply.catch(() => {});
  return reply;
}

/** Tells the draft what another program has done to the file. Gives the reply's status, or 0. */
export function lookAtDisk(draft) {
  return inTurn(async () => {
    const response = await fetch("file", { headers: knownTo(draft) }).catch(() => null);
    if (response?.ok) draft.read(await response.json());
    return response?.status ?? 0;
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
    const headers = { ...knownTo(draft), "If-Match": version ?? basis ?? "" };
    const response = await fetch("file", { method: "PUT", headers, body: text }).catch(() => {
      throw new Error("The workbench has stopped.");
    });
    if (!response.ok && response.status !== 412) throw new Error(await response.text());
    draft.read({ ...(await response.json()), ...(response.ok && { text, over: basis }) });
    return response.ok;
  });
}
