// The dialog that gives a share link.

import { byId, fill } from "./dom.js";
import { fragmentFor } from "./links.js";

/** Discord's limit, the lowest among the places where links are commonly sent. */
const LONG_LINK = 2000;

export async function showLink(shared, isExported) {
  // A local address's path is the key to the opened file, so it is left out.
  const page = new URL(isExported ? location.pathname : "/", location.href);
  const link = page + (await fragmentFor(shared));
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
