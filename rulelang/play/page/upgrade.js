// The Upgrade button: rewrites rules from an earlier release so that their odds stay as they were.

import { notify } from "./dom.js";
import { counted } from "./figures.js";

function described({ file, line, message, done, advice }, name) {
  const place = file === name ? `Line ${line}` : `${file}, line ${line}`;
  return `${place}: ${message}\nDone: ${done}.\n${advice}`;
}

/** `ask` puts a request to the interpreter. */
export async function upgrade(workspace, ask) {
  const { draft } = workspace;
  const { revision, rules } = draft;
  const { result, error } = await ask({ ...rules, method: "upgrade" });
  draft.catchUp();
  if (error) notify("upgrade", error.diagnostics[0].message);
  if (!result || draft !== workspace.draft) return;
  if (draft.revision !== revision) {
    return notify("upgrade", "The rules changed in the meantime. Press Upgrade again.");
  }

  const { name, isOnDisk } = draft.original;
  const rewritten = Object.keys(result.bases);
  const changes = result.changes.filter(({ file }) => !isOnDisk || file === name);
  const said = [];
  if (changes.length > 0) {
    const bases = !isOnDisk && rewritten.length > 0 && { ...rules.bases, ...result.bases };
    draft.edit({ text: result.text, ...(bases && { bases }) });
    workspace.editor.focus();
    const places = counted(changes.length, "place");
    said.push(`${places} rewritten, to keep the odds as they were. Ctrl+Z undoes it.`);
  }
  if (isOnDisk && rewritten.length > 0) {
    const bases = rewritten.map((base) => `\`${base}\``).join(", ");
    said.push(`This page writes only \`${name}\`. Run \`rulelang upgrade\` on ${bases}.`);
  }
  const details = changes.map((change) => described(change, name));
  notify("upgrade", said.join(" ") || "Nothing here can be upgraded.", {}, details);
}
