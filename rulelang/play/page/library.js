// The rules that can be opened, and the menus that offer them. The address says which are open.

import { byId, element, fill } from "./dom.js";
import { LINK_START, digest, sharedIn } from "./links.js";

const addressOf = (id) => `#open=${id}`;

export class Library {
  constructor(site, storage) {
    const listed = (each) => ({ bases: {}, key: each.id, href: addressOf(each.id), ...each });
    const { file } = site;
    this.storage = storage;
    this.cookbook = site.cookbook.map(listed);
    this.systems = site.systems.map(listed);
    if (file) {
      // With no `bases` of its own, a request is given those on disk.
      const place = file.identity && { key: file.identity, bases: null, isOnDisk: true };
      const key = `file ${file.name}`;
      this.systems.unshift(listed({ id: "file", title: file.name, key, ...file, ...place }));
    }
    this.start = this.#listed(addressOf(site.start));
    byId("cookbook").addEventListener("beforetoggle", () => this.#fillMenu());
    byId("cookbook").onclick = ({ target }) =>
      target.closest("a") && byId("cookbook").hidePopover();
  }

  /** Throws if the fragment is a broken share link. */
  async find(fragment) {
    if (!fragment.startsWith(LINK_START)) return this.#listed(fragment) ?? this.start;
    return { ...(await sharedIn(fragment)), key: `link ${digest(fragment)}`, href: fragment };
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

  #fillMenu() {
    const link = ({ href, title, about }) =>
      element("a", { href }, element("strong", title), element("span", about));
    const drafts = this.storage
      .keys()
      .filter((key) => key.startsWith("draft link "))
      .map((key) => this.storage.get(key))
      .map(({ href, name, when }) => ({ href, title: name, about: `Edited ${when}` }));
    const isMistake = (recipe) => recipe.about.startsWith("The mistake");
    const groups = {
      Recipes: this.cookbook.filter((recipe) => !isMistake(recipe)),
      "Mistakes to avoid": this.cookbook.filter(isMistake),
      "Your drafts of shared and opened files": drafts,
    };
    fill(
      byId("cookbook"),
      Object.entries(groups).map(
        ([title, items]) => items.length > 0 && [element("h2", title), items.map(link)],
      ),
    );
  }
}
