// Takes a result out of the page: as Markdown, as CSV, as a picture, or as a handout to print.

import { byId, copyText, download, element, fill } from "./dom.js";
import { stemOf } from "./figures.js";
import { failure } from "./parts.js";
import { pictureOf } from "./picture.js";

/** Without it, Excel reads a file in the computer's own encoding. */
const BYTE_ORDER_MARK = "\ufeff";
const FILES = {
  markdown: (text) => [`${text}\n`, "md"],
  csv: (text) => [BYTE_ORDER_MARK + text.replaceAll("\n", "\r\n"), "csv"],
};

/** Opens a dialog at once, and gives the result. Closing it withdraws the question. */
async function answerIn(dialog, asked, ask, view) {
  const [status, control] = [dialog.querySelector(".status"), new AbortController()];
  dialog.control?.abort();
  dialog.control = control;
  dialog.onclose = () => dialog.open || control.abort();
  dialog.ariaBusy = "true";
  fill(status, "Working it out…");
  if (!dialog.open) dialog.showModal();
  const reply = asked?.method ? await ask(asked, control.signal) : asked;
  if (control.signal.aborted) return null;
  fill(
    status,
    !reply?.result && (reply?.error ? failure(reply.error, view) : "There is no result."),
  );
  dialog.ariaBusy = String(!reply?.result);
  return reply?.result;
}

export async function showCopy(card, ask, view) {
  const dialog = byId("copying");
  dialog.onchange = null;
  const result = await answerIn(dialog, view.copies[card.id], ask, view);
  if (!result) return;
  const [text, stem] = [byId("copied"), `${stemOf(view.fileName)}-${card.id}`];
  let picture;
  const form = () => dialog.querySelector(":checked").value;
  dialog.onchange = async () => {
    const isPicture = form() === "picture";
    text.hidden = byId("copy-result").hidden = isPicture;
    fill(byId("picture")).hidden = !isPicture;
    byId("copy-result").textContent = "Copy";
    if (!isPicture) return (text.value = result[form()]);
    picture ??= pictureOf(card, result.document);
    fill(byId("picture"), await picture.catch(() => element("p", "This browser can't draw it.")));
  };
  byId("copy-result").onclick = () => copyText(text, byId("copy-result"));
  byId("save-result").onclick = async () => {
    if (form() === "picture") return (await picture).toBlob((png) => download(`${stem}.png`, png));
    const [content, ending] = FILES[form()](result[form()]);
    download(`${stem}.${ending}`, content);
  };
  dialog.onchange();
}

export async function showHandout(ask, view) {
  const dialog = byId("handout");
  const brief = dialog.querySelector(":checked").value === "brief";
  dialog.onchange = () => showHandout(ask, view);
  const result = await answerIn(dialog, { ...view.copies.handout, brief }, ask, view);
  if (!result) return;
  const [frame, stem] = [dialog.querySelector("iframe"), stemOf(view.fileName)];
  frame.srcdoc = result.framed;
  byId("print").onclick = () => frame.contentWindow.print();
  byId("save-html").onclick = () => download(`${stem}.html`, result.html);
  byId("save-markdown").onclick = () => download(`${stem}.md`, `${result.markdown}\n`);
}
