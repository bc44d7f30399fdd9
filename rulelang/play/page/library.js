// The rules that can be opened, and the menus that offer them. The address says which are open.

import { byId, element, fill } from "./dom.js";
import { timeAfter } from "./draft.js";
import { LINK_START, digest, fragmentFor, sharedIn } from "./links.js";

const addressOf = (id) => `#open=${id}`;

export class Library {
  constructor(site, storage) {
    const listed = ({ id, key = id, ...each }) => {
      // What has just been fetched is newer than any copy that another tab stored.
      const readAt = timeAfter(storage.get(`draft ${key}`)?.source?.readAt ?? 0);
      return { bases: {}, key, href: addressOf(id), readAt, ...each };
    };
    const { file } = site;
    this.storage = storage;
    this.cookbook = site.cookbook.map(listed);
    this.systems = site.systems.map(listed);
    if (file) {
      // With no `bases` of its own, a request is given those on disk.
      const place = file.identity
        ? { key: file.identity, bases: null, isOnDisk: true }
        : { key: `file ${file.name}`, isPublished: true };
      this.systems.unshift(listed({ id: "file", title: file.name, ...file, ...place }));
    }
    this.start = this.#listed(addressOf(site.start));
    byId("cookbook").addEventListener("beforetoggle", () => this.#fillMenu());
    byId("cookbook").onclick = ({ target }) =>
      target.closest("a") && byId("cookbook").hidePopover();
  }

  /** Throws if the fragment is a broken share link. */
  async find(fragment) {
    if (!fragment.startsWith(LINK_START)) return this.#listed(fragment) ?? this.start;
    const key = `link ${digest(fragment)}`;
    return { ...(await sharedIn(fragment)), key, href: fragment, isLink: true };
  }

  show(opened) {
    const link = (each) =>
      element(
        "a",
        { href: each.href, title: each.about ?? "", ariaCurrent: each === opened ? "page" : null },
        each.title,
      );
    const hadFocus = byId("systems").contains(document.activeElement);
    fill(byId("systems"), this.systems.map(link));
    if (hadFocus) byId("systems").querySelector("[aria-current]")?.focus();
    byId("cookbook-button").classList.toggle("current", this.cookbook.includes(opened));
  }

  #listed(fragment) {
    return [...this.systems, ...this.cookbook].find((each) => each.href === fragment);
  }

  /** The drafts of links, and of files that this page doesn't offer, which open as copies. */
  #otherDrafts() {
    const offered = [...this.systems, ...this.cookbook].map(({ key }) => `draft ${key}`);
    const keys = this.storage.keys().filter((key) => key.startsWith("draft "));
    return keys.flatMap((key) => {
      const { href, name, when, text, source } = this.storage.get(key) ?? {};
      const isLink = href?.startsWith(LINK_START);
      if (offered.includes(key) || !(isLink || typeof text === "string")) return [];
      const openCopy = async (event) => {
        event.preventDefault();
        location.hash = await fragmentFor({ name, text, bases: source?.bases });
      };
      return { href, title: name, about: `Edited ${when}`, onclick: isLink ? null : openCopy };
    });
  }

  #fillMenu() {
    const link = ({ href, title, about, onclick = null }) =>
      element("a", { href, onclick }, element("strong", title), element("span", about));
    const isMistake = (recipe) => recipe.about.startsWith("The mistake");
    const groups = {
      Recipes: this.cookbook.filter((recipe) => !isMistake(recipe)),
      "Mistakes to avoid": this.cookbook.filter(isMistake),
      "Your drafts of shared and opened files": this.#otherDrafts(),
    };
    fill(
      byId("cookbook"),
      Object.entries(groups).map(
        ([title, items]) => items.length > 0 && [element("h2", title), items.map(link)],
      ),
    );
  }
}
