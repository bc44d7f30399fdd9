// The rules that can be opened, and the menus that offer them. The address says which are open.

import { byId, element, fill } from "./dom.js";
import { timeAfter } from "./draft.js";
import { stemOf } from "./figures.js";
import { LINK_START, digest, sharedIn } from "./links.js";
import { OWN_START, ownRules } from "./owned.js";

const addressOf = (id) => `#open=${id}`;

export class Library {
  constructor(site, storage) {
    const listed = ({ id, key = id, ...each }) => {
      return { bases: {}, key, href: addressOf(id), readAt: this.#now(key), ...each };
    };
    const { file } = site;
    this.storage = storage;
    this.cookbook = site.cookbook.map(listed);
    this.systems = site.systems.map((each) => listed({ ...each, isBundled: true }));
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

  /** What has just been read is newer than any copy that another tab stored. */
  #now(key) {
    return timeAfter(this.storage.get(`draft ${key}`)?.source?.readAt ?? 0);
  }

  /** Throws, with a message for the reader, if there is nothing at that address. */
  async find(fragment) {
    if (fragment.startsWith(OWN_START)) {
      const own = ownRules(this.storage, `own ${fragment.slice(OWN_START.length)}`);
      if (own) return { ...own, readAt: this.#now(own.key) };
      throw new Error("Those rules aren't in this browser. To send rules to another, use Share.");
    }
    if (!fragment.startsWith(LINK_START)) return this.#listed(fragment) ?? this.start;
    const shared = await sharedIn(fragment).catch(() => {
      throw new Error("That link is damaged. It may have been cut short when it was sent.");
    });
    return { ...shared, key: `link ${digest(shared.href)}`, isLink: true };
  }

  withKey(key) {
    return [...this.systems, ...this.cookbook].find((each) => each.key === key);
  }

  show(opened) {
    const link = (each) =>
      element(
        "a",
        { href: each.href, title: each.about ?? "", ariaCurrent: each === opened ? "page" : null },
        each.title ?? stemOf(each.name),
      );
    const hadFocus = byId("systems").contains(document.activeElement);
    fill(byId("systems"), opened.isOwn && link(opened), this.systems.map(link));
    if (hadFocus) byId("systems").querySelector("[aria-current]")?.focus();
    byId("cookbook-button").classList.toggle("current", this.cookbook.includes(opened));
  }

  #listed(fragment) {
    return [...this.systems, ...this.cookbook].find((each) => each.href === fragment);
  }

  #fillMenu() {
    const link = ({ href, title, about }) =>
      element("a", { href }, element("strong", title), element("span", about));
    const isMistake = (recipe) => recipe.about.startsWith("The mistake");
    const groups = {
      Recipes: this.cookbook.filter((recipe) => !isMistake(recipe)),
      "Mistakes to avoid": this.cookbook.filter(isMistake),
    };
    fill(
      byId("cookbook"),
      Object.entries(groups).map(
        ([title, items]) => items.length > 0 && [element("h2", title), items.map(link)],
      ),
    );
  }
}
